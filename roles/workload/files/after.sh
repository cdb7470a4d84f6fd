# shellcheck shell=sh
section after
cat /proc/uptime /proc/stat
same_boot
hold 0
if [ -e "$STATE/work/server" ] && ! server_runs; then
    section server_died
    echo "it logged nothing"
    tail -n 1 "$STATE/work/server.log"
    stop_server
fi
