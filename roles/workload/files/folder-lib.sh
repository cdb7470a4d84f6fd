# shellcheck shell=sh
# A workload's folder, its files and its server's user.
export SECRET UNPRIVILEGED=
unprivileged() {
    if [ "$(id -u)" = 0 ]; then
        chown -hR nobody .
        UNPRIVILEGED="setpriv --reuid=nobody --regid=$(id -g nobody) --clear-groups"
    fi
}

# The folder may be the server's by now, so never write through what is there.
put() {
    rm -f "$1"
    (set -C && umask 077 && printf '%s' "$2" >"$1")
}
