# shellcheck shell=sh
one_at_a_time
for release in $RELEASES; do
    [ "$release" != "$(uname -r)" ] || fail "it is running $release, which patchcost installed; reboot it to its own kernel"
done
# shellcheck disable=SC2086 # one name a line
remove_packages $NAMES >"$STATE/work/remove.log" 2>&1 || fail "$(tail -n 12 "$STATE/work/remove.log")"
sync
