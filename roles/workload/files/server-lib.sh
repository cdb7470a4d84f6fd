# shellcheck shell=sh
# The boot and the start time keep us off another process that has been given the same id.
identify() {
    { read -r stat <"/proc/$1/stat"; } 2>/dev/null || return 1
    # shellcheck disable=SC2086 # the fields after the name
    set -- "$1" ${stat##*) }
    identity="$1 $THIS_BOOT ${21}"
    [ "$2" != Z ]
}

server_runs() {
    { read -r started <"$STATE/work/server"; } 2>/dev/null || return 1
    server=${started%% *}
    identify "$server" && [ "$identity" = "$started" ]
}

stop_server() {
    if server_runs; then
        kill -TERM "-$server"
        for _ in $(seq 100); do
            server_runs || break
            sleep 0.1
        done
        kill -KILL "-$server" 2>/dev/null || true
    fi
    rm -f "$STATE/work/server"
}
