# shellcheck shell=sh
NEVRA='%{name}-%{version}-%{release}.%{arch}'

list_packages() { rpm --query --all --queryformat "$NEVRA\n"; }
# Without the limit lifted, dnf makes room for a new kernel by removing an old one.
install_packages() { dnf install --assumeyes --setopt=installonly_limit=0 --setopt=install_weak_deps=False "$@"; }
end_policy() { :; }
# rpm, unlike dnf, never takes other packages along.
remove_packages() { rpm --erase "$@"; }

describe_package() {
    dnf --quiet repoquery --latest-limit=1 --arch="$(uname -m)" \
        --queryformat '%{name} %{version}-%{release}.%{arch}\n' "$1" 2>/dev/null || true
}
name_of_file() { rpm --query --package --queryformat "$NEVRA\n" "$1"; }
paths_in_file() { rpm --query --package --list "$1"; }
