# shellcheck shell=sh
# A tool can take a second to start, so its answer is kept until it, the kernel or any package changes.
still_holds() {
    [ -s "$1" ] || return 1
    for file in $PACKAGE_DATABASES "$(command -v "$2")"; do
        # shellcheck disable=SC3013 # every Linux sh has it
        [ ! -e "$file" ] || [ "$1" -nt "$file" ] || return 1
    done
}

read -r release </proc/sys/kernel/osrelease
while read -r name command; do
    [ -n "$name" ] || continue
    section version "$name"
    kept=$STATE/work/version-$release-${WORK##*/}-${name##*/}
    if [ -n "${REMOTE:-}" ]; then
        $command 2>&1 </dev/null || true
    else
        still_holds "$kept" "$name" || $command >"$kept" 2>&1 </dev/null || true
        read -r line <"$kept" || true
        printf '%s\n' "$line"
    fi
done <<END
$VERSIONS
END
