# shellcheck shell=sh
# Nothing listens yet, so a refusal is the good answer: the packet got there and back.
section "dial${FROM:+ $FROM}"
if has_command bash; then
    status=0
    # shellcheck disable=SC2016 # bash expands these
    timeout 5 bash -c ': >"/dev/tcp/$0/$1"' "$ADDRESS" "$PORT" 2>&1 || status=$?
    case $status in 0) echo connected ;; 124) echo "no answer in 5 s" ;; esac
fi
# The address that this host would send from. Connecting a UDP socket sends nothing.
section "dial_source${FROM:+ $FROM}"
if has_command bash; then
    # shellcheck disable=SC2016 # bash expands these
    bash -c 'exec 3<>"/dev/udp/$0/$1" && socket=$(readlink /proc/$$/fd/3) &&
        grep -hs " ${socket//[^0-9]/} " /proc/net/udp /proc/net/udp6' "$ADDRESS" "$PORT" 2>/dev/null || true
fi
