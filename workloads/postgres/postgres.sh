# shellcheck shell=sh
# `make SCALE` builds the tables once. `serve` serves a fresh copy, so that no trial inherits another's writes.
set -eu
unset PGHOST PGPORT PGUSER PGDATA
export HOME="$PWD"

case $1 in
make)
    rm -rf pristine socket
    initdb --pgdata=pristine --username=patchcost --locale=C --no-sync --auth-local=trust --auth-host=reject
    # A socket's path is short, and this folder's may not be.
    socket=$(mktemp -d)
    trap 'rm -rf "$socket"' EXIT
    pg_ctl start --wait --timeout=600 --pgdata=pristine -o "-c listen_addresses= -k $socket -c fsync=off"
    status=0
    pgbench --initialize --quiet --scale="$2" --host="$socket" --username=patchcost postgres || status=$?
    pg_ctl stop --wait --timeout=600 --pgdata=pristine
    exit $status
    ;;
serve)
    rm -rf data
    cp -a pristine data
    cp postgresql.conf data/
    echo 'host all patchcost all scram-sha-256' >data/pg_hba.conf
    echo "ALTER ROLE patchcost PASSWORD '$SECRET'" | postgres --single -D data postgres >/dev/null
    sync
    postgres -D data &
    # The copy is thrown away, so there is no checkpoint to wait for.
    trap 'kill -QUIT $!; wait' TERM
    wait $!
    ;;
esac
