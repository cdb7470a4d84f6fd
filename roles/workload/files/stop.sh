# shellcheck shell=sh
same_boot
hold 0
if [ -e "$STATE/work/server" ] && ! server_runs; then
    stop_server
    fail "the server had stopped by itself: $(tail -n 5 "$STATE/work/server.log")"
fi
stop_server
