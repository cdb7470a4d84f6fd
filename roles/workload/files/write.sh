# shellcheck shell=sh
same_boot
# The folder may be the server's by now, so never write through what is there.
rm -f "$WORK/$NAME"
(set -C && umask 077 && printf '%s' "$TEXT" >"$WORK/$NAME")
