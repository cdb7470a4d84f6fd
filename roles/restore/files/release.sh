# shellcheck shell=sh
mine
printf '%s\n' "$PATHS" | while read -r path; do
    if [ -n "$path" ]; then rm -rf --one-file-system "$path"; fi
done
if grep -qx timer "$STATE/undo"; then rm -rf /run/patchcost; fi
made=$(grep -x made-state-dir "$STATE/undo") || true
sync
rm -f "$STATE/undo.new" "$STATE/undo"
if [ -n "$made" ]; then rmdir "$STATE" 2>/dev/null || true; fi
sync
