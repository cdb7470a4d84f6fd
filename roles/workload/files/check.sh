# shellcheck shell=sh
same_boot
cd "${WORK:-/}"
export SECRET
errors=$(mktemp)
trap 'rm -f "$errors"' EXIT
# A server may take a while to listen.
deadline=$(($(date +%s) + PATIENCE))
until printed=$(timeout 30 sh -c "$COMMAND" 2>"$errors") || [ "$(date +%s)" -ge $deadline ]; do sleep 0.2; done
[ "$printed" = "$ANSWER" ] || fail "expected '$ANSWER' and got '$printed'. $(tail -n 3 "$errors")"
