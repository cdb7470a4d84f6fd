# shellcheck shell=sh
# Only in the trial's own boot: after a failed one, this is the host's normal boot.
if grep -qF "patchcost.trial=$TOKEN" /proc/cmdline; then
    # The host's sysctl.conf may have undone panic= by now.
    echo 5 >/proc/sys/kernel/panic
    case $SYSFS in *kernel/debug/*)
        grep -q ' /sys/kernel/debug ' /proc/mounts || mount -t debugfs debugfs /sys/kernel/debug || true
        ;;
    esac
    if [ -n "$WRITES" ]; then
        section settings_before
        print_all_settings
        write_settings "$WRITES"
    fi
fi
