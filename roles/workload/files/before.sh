# shellcheck shell=sh
section ticks
getconf CLK_TCK
section before
cat /proc/uptime /proc/stat
