# In milliseconds of this host's clock.
section start
echo $(($(date +%s%3N) + 1000 * IDLE_SECONDS + MEETING_MS))
