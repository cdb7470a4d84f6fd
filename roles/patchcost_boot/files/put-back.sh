# shellcheck shell=sh
require_lock
require_same_boot
renew_timer 60
write_settings "$WRITES"
# The next trial finds its files uncached, as the first of a boot does.
sync
echo 3 >/proc/sys/vm/drop_caches
section settings
if [ -n "$WRITES" ]; then print_all_settings; fi
