# shellcheck shell=sh
one_at_a_time
end_policy
section before
cat "$STATE/work/packages" 2>/dev/null || true
section now
list_packages
