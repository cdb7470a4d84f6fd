# shellcheck shell=sh
section settings
print_settings
section modules
cut -d' ' -f1 /proc/modules 2>/dev/null || true
section kernel_config
release=$(uname -r)
grep -sh '^CONFIG_' "/boot/config-$release" || grep -sh '^CONFIG_' "/lib/modules/$release/config" ||
    { gzip -dc /proc/config.gz 2>/dev/null | grep '^CONFIG_'; } || true
