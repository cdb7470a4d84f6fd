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

boot_links() { find /etc/systemd/system/*.wants /etc/rc?.d/S* -type l 2>/dev/null || true; }
boot_links >"$work/links"
status=0
# shellcheck disable=SC2086 # one name a line
install_packages $NAMES >"$work/install.log" 2>&1 || status=$?
# A service that came enabled would start at the next reboot, and be measured along with ours.
boot_links | grep -vxFf "$work/links" | while read -r link; do
    case $link in
    /etc/rc*) mv "$link" "${link%/*}/K${link##*/S}" ;;
    *) rm "$link" ;;
    esac
done
sync
hold 0
[ $status = 0 ] || fail "$(tail -n 12 "$work/install.log")"
