# shellcheck shell=sh
# Run the client between two readings of this host's counters. Its exit status is reported, not judged.
same_boot
if [ -z "$REMOTE" ]; then hold "$LIMIT"; fi
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT
cd "$WORK"
# shellcheck disable=SC3045 # every Linux sh has it
[ "$(ulimit -n)" -ge "$OPEN_FILES" ] || ulimit -n "$OPEN_FILES"
if [ -n "$PIN" ]; then taskset --pid --cpu-list "$PIN" $$ >/dev/null; fi
# A client that is slow to start can write the two readings itself.
export SECRET OPERATIONS COUNTERS='cat /proc/uptime /proc/stat' BEFORE="$out/before" AFTER="$out/after"

# A thread's times vanish with it, so they are read while it runs. timeout leads a process group of its own.
watch_threads() {
    while sleep 0.5; do
        read -r now _ </proc/uptime
        grep -ls "^[0-9]* (.*) . [0-9]* $1 " /proc/[0-9]*/stat | while read -r process; do
            for thread in "${process%/stat}"/task/*; do
                read -r cpu waited _ <"$thread/schedstat" && echo "$now ${thread##*/} $cpu $waited"
            done
        done || true
    done
}

: >"$out/threads"
section devices_before
devices
$COUNTERS >"$BEFORE"
timeout -k 5 "$LIMIT" sh -c "$COMMAND" >"$out/stdout" 2>"$out/stderr" &
client=$!
watcher=
if [ -n "$REMOTE" ]; then
    watch_threads $client >"$out/threads" 2>/dev/null &
    watcher=$!
fi
status=0
wait $client || status=$?
[ -e "$AFTER" ] || $COUNTERS >"$AFTER"
if [ -n "$watcher" ]; then kill $watcher; fi
section devices_after
devices
if [ -n "${RESULTS:-}" ] && [ $status = 0 ]; then
    timeout -k 5 "$LIMIT" sh -c "$RESULTS" >>"$out/stdout" 2>>"$out/stderr" || status=$?
fi
if [ -z "$REMOTE" ]; then hold 0; fi

section status
echo $status
if [ -z "$REMOTE" ]; then section ticks && getconf CLK_TCK; fi
for name in before after threads stdout stderr; do
    section $name
    if [ -s "$out/$name" ]; then cat "$out/$name"; fi
done
