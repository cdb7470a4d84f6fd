# shellcheck shell=sh
export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1

list_packages() {
    dpkg-query --show --showformat '${db:Status-Status} ${binary:Package} ${Version}\n' |
        grep -vE '^(not-installed|config-files) ' | cut -d' ' -f2-
}

# After a power cut in the middle of an installation, apt does nothing until this has run.
finish_interrupted() {
    if [ -n "$(ls /var/lib/dpkg/updates)" ]; then dpkg --configure --pending || true; fi
}

apt_install() {
    apt-get install --yes --no-install-recommends --no-remove -o DPkg::Lock::Timeout=600 \
        -o Dpkg::Options::=--force-confold -o Dpkg::Use-Pty=0 "$@"
}

install_packages() {
    # Debian starts a service as it installs it, unless this file forbids that. A site's own stays.
    policy=/usr/sbin/policy-rc.d
    if [ ! -e $policy ]; then
        record policy-rc.d
        printf '#!/bin/sh\n# patchcost, while it installs\nexit 101\n' >$policy
        chmod 755 $policy
    fi
    finish_interrupted
    outcome=0
    # Stale package lists show as a failed download.
    apt_install --download-only "$@" || apt-get update || true
    apt_install "$@" || outcome=$?
    end_policy
    return $outcome
}

end_policy() {
    if grep -qs '^# patchcost, while it installs' /usr/sbin/policy-rc.d; then rm /usr/sbin/policy-rc.d; fi
}

# dpkg, unlike apt, never takes other packages along.
remove_packages() {
    dpkg --purge --force-remove-reinstreq "$@" && finish_interrupted
}

describe_package() { apt-cache depends --recurse --important "$1" 2>/dev/null || true; }
name_of_file() { dpkg-deb --field "$1" Package; }
paths_in_file() { dpkg-deb --fsys-tarfile "$1" | tar -t; }
