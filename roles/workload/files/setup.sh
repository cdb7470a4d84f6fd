# shellcheck shell=sh
own "$WORK"
hold 3600
mkdir -p "$WORK"
cd "$WORK"
if [ ! -e .ready ]; then
    sh -c "$SETUP" >&2
    sync
    : >.ready
fi
hold 0
