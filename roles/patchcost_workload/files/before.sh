# shellcheck disable=SC2154 # `wait` is start-lib.sh's
if [ -n "$START_MS" ]; then time_the_start $((1000 * IDLE_SECONDS + 300)) && sleep "$wait"; fi
section devices_before
print_device_counters
print_event_counts
read_idle
section before
eval "$READ_TARGET"
