# shellcheck shell=sh
# Nothing listens yet, so a refusal is the good answer: the packet got there and back.
section dial
if have bash; then
    status=0
    # shellcheck disable=SC2016 # bash expands these
    timeout 5 bash -c ': >"/dev/tcp/$0/$1"' "$ADDRESS" "$PORT" 2>&1 || status=$?
    case $status in 0) echo connected ;; 124) echo "no answer in 5 s" ;; esac
fi
