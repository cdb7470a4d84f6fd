# shellcheck shell=sh
# What may explain a cost, as FILE:VALUE. Sysctls that can hold a secret do not leave the host.
print_settings() {
    grep -rsH . /proc/sys /proc/sys/net/ipv4/conf/all --exclude='*key*' --exclude='*secret*' --exclude=core_pattern \
        --exclude=stat_refresh --exclude-dir=conf --exclude-dir=neigh --exclude-dir=random --exclude-dir=binfmt_misc \
        --exclude-dir=sched_domain --exclude-dir=dev || true
    cpu=/sys/devices/system/cpu huge=/sys/kernel/mm/transparent_hugepage
    set -- /sys/devices/system/clocksource/clocksource0/*_clocksource $cpu/cpuidle/current_* $cpu/*_pstate/status \
        $cpu/cpu0/cpuidle/state*/disable $cpu/smt/control $huge/*enabled $huge/defrag $huge/hugepages-*/enabled \
        /sys/kernel/mm/lru_gen/enabled /sys/kernel/mm/ksm/run /sys/module/zswap/parameters/enabled \
        /sys/kernel/sched_ext/root/ops /sys/kernel/iommu_groups/0/type
    for name in scaling_driver scaling_max_freq energy_performance_preference; do set -- "$@" $cpu/cpu0/cpufreq/$name; done
    for name in scheduler read_ahead_kb nr_requests max_sectors_kb wbt_lat_usec; do set -- "$@" /sys/block/[!lrz]*/queue/$name; done
    grep -sH . "$@" || true
    # shellcheck disable=SC2016 # for the sh that runs it
    read_scheduler='d=/sys/kernel/debug && grep -sH . $d/sched_features $d/sched/features $d/sched/preempt $d/sched/*_ns $d/sched/nr_migrate'
    if [ -e /sys/kernel/debug/tracing ] || [ -e /sys/kernel/debug/sched ]; then
        eval "$read_scheduler" || true
    else
        # Mounted for this one command, where nothing else sees it.
        unshare --mount sh -c "mount -t debugfs debugfs /sys/kernel/debug && $read_scheduler" 2>/dev/null || true
    fi
}
