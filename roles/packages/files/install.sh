# shellcheck shell=sh
one_at_a_time
work=$STATE/work
if [ ! -e "$work/packages" ]; then
    list_packages >"$work/packages.new"
    sync "$work/packages.new"
    mv "$work/packages.new" "$work/packages"
fi
record packages
if [ -n "$RELEASE" ]; then record kernel "$RELEASE"; fi
for name in $KERNEL_NAMES; do record kernel-package "$name"; done

disable_new_services
boot_links >"$work/links.new"
sync "$work/links.new"
mv "$work/links.new" "$work/links"
status=0
# shellcheck disable=SC2086 # one name a line
install_packages $NAMES >"$work/install.log" 2>&1 || status=$?
disable_new_services
sync
hold 0
[ $status = 0 ] || fail "$(tail -n 12 "$work/install.log")"
