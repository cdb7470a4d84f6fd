# shellcheck shell=sh
one_at_a_time
rm -rf "$STATE/work/inbox"
install -d -o "$LOGIN" "$STATE/work/inbox"
