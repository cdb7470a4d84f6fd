# shellcheck shell=sh
printf '%s\n' "$VERSIONS" | while read -r name command; do
    if [ -n "$name" ]; then section version "$name" && { $command 2>&1 </dev/null || true; }; fi
done
