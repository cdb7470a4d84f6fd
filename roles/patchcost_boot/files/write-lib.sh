# shellcheck shell=sh
# From lines of PATTERN VALUE. A value that the kernel refuses shows when it is read back.
write_settings() {
    printf '%s\n' "$1" | while read -r pattern value; do
        for path in $pattern; do
            if [ -f "$path" ]; then { echo "$value" >"$path"; } 2>/dev/null || true; fi
        done
    done
}

# With the files that the variant sets.
print_all_settings() {
    print_settings
    # shellcheck disable=SC2086 # a list of patterns
    grep -sH '' $SET_FILES || true
}
