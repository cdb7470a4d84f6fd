#!/bin/sh
# Bring .venv up to date with the lock file $1. Does nothing when it is.
set -eu
stamp=.venv/.installed-$1
wanted="$PWD $(cat "$1" pyproject.toml | cksum)"
if [ -x .venv/bin/patchcost ] && [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ]; then exit 0; fi

find_python() {
    for python in ${PYTHON:-python3 python3.13 python3.12 python3.11}; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then return; fi
    done
    return 1
}

if ! .venv/bin/python -m pip --version >/dev/null 2>&1; then
    find_python || scripts/system-packages.sh python3=python3
    if ! find_python; then
        echo "patchcost needs Python 3.11 or later. Install one, and if it is not on PATH, name it: make PYTHON=..." >&2
        exit 1
    fi
    # Debian and Ubuntu ship venv apart.
    if ! "$python" -c 'import ensurepip' 2>/dev/null; then
        scripts/system-packages.sh "/ensurepip=$("$python" -c 'import sys; print("python3.%d-venv" % sys.version_info[1])')"
    fi
    "$python" -m venv --clear .venv
fi
echo "Installing Python packages into .venv, from $1"
.venv/bin/python -m pip install --quiet --disable-pip-version-check --requirement "$1" --editable .
.venv/bin/python -m compileall -q src analysis
echo "$wanted" >"$stamp"
