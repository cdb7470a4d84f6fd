# shellcheck shell=sh
renew_timer 0
section one_shot
disarm
section timer
grep -las '/etc/patchcost/time[r]' /proc/[0-9]*/cmdline || true
section unfed_watchdog
if [ -e /etc/patchcost/watchdog-module ] && ! grep -qas '/etc/patchcost/watchdog.sh.fee[d]' /proc/[0-9]*/cmdline; then echo yes; fi
