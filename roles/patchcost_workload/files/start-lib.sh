# Several clients start at START_MS, by clocks that must agree.

# Set `wait` to the seconds until $1 milliseconds before that.
time_the_start() {
    wait=$((START_MS - $1 - $(date +%s%3N)))
    if [ $wait -le 0 ] || [ $wait -gt 300000 ]; then
        fail "the clients' common start was $wait ms away. The hosts' clocks differ, or SSH is too slow"
    fi
    wait=$((wait / 1000)).$(printf %03d $((wait % 1000)))
}
