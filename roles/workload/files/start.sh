# shellcheck shell=sh
same_boot
hold 0
stop_server
if [ -n "$SERVER" ]; then
    cd "$WORK"
    as=
    if [ "$(id -u)" = 0 ]; then
        chown -hR nobody .
        as="setpriv --reuid=nobody --regid=$(id -g nobody) --clear-groups"
    fi
    # shellcheck disable=SC3045 # every Linux sh has it
    [ "$(ulimit -n)" -ge "$OPEN_FILES" ] || ulimit -n "$OPEN_FILES"
    # shellcheck disable=SC2086 # a command with its options
    setsid $as sh -c "exec $SERVER" >"$STATE/work/server.log" 2>&1 &
    identify $! || fail "the server did not start: $(tail -n 5 "$STATE/work/server.log")"
    echo "${identity:?}" >"$STATE/work/server"
fi
