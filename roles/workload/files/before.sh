# shellcheck shell=sh
section ticks
getconf CLK_TCK
section devices_before
devices
section before
cat /proc/uptime /proc/stat
