# In milliseconds of this host's clock, with time to reach each client and then this host again.
section start
echo $(($(date +%s%3N) + 1000 * IDLE_SECONDS + 1500 * (CLIENTS + 1)))
