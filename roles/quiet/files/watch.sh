# shellcheck shell=sh
if [ -e "$STATE/work/watched" ]; then
    section state_then
    while read -r line; do printf '%s\n' "$line"; done <"$STATE/work/watched"
    section state_now
    fingerprint
fi
serving
