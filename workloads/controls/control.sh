# shellcheck shell=sh
# control.sh CASE SECONDS: repeat one piece of work, and print how often.
set -eu

# Hundredths of a second, without starting a process.
clock() {
    read -r now _ </proc/uptime
    now=$((${now%.*} * 100 + 1${now#*.} - 100))
}

report() {
    awk -v n="$1" -v s="$2" 'BEGIN { printf "{\"operations\": %.0f, \"seconds\": %s, \"rate\": %.4f}\n", n, s, n / s }'
}

# repeat SECONDS OPERATIONS COMMAND, where the command does that many operations
repeat() {
    clock
    start=$now count=0
    while [ $((now - start)) -lt $(($1 * 100)) ]; do
        "$3"
        count=$((count + $2))
        clock
    done
    report $count "$((now - start))e-2"
}

arithmetic() {
    awk -v seconds="$1" '
        function clock() { getline <"/proc/uptime"; close("/proc/uptime"); return $1 }
        BEGIN {
            for (start = clock(); (took = clock() - start) < seconds; count += 50)
                for (n = 1; n <= 50000; n++) sum += sqrt(n) / n
            printf "%.0f %.2f", count, took
        }'
}
compression() { gzip -9 <piece >/dev/null; }
archive() { tar -cf archive.tar tree && tar -xf archive.tar -C scratch && rm -r archive.tar scratch/tree; }
small_files() { split -b 16384 text scratch/x && cat scratch/x* >/dev/null && rm scratch/x*; }
processes() { for _ in 1 2 3 4 5 6 7 8 9 10; do /bin/true; done; }

case $1 in
make-data)
    # The same 4 MiB of words on every host.
    awk 'BEGIN { for (x = 1; n++ < 900000; ) { x = x * 16807 % 2147483647; printf "w%x ", x % 5000 } }' |
        head -c 4194304 >text
    head -c 262144 text >piece
    mkdir -p tree scratch
    split -b 16384 text tree/x
    ;;
arithmetic)
    # shellcheck disable=SC2046 # the count and the time
    report $(arithmetic "$2")
    ;;
compression) repeat "$2" 256 compression ;;
encryption)
    # shellcheck disable=SC2046 # the count and the time
    report $(openssl speed -mr -elapsed -seconds "$2" -bytes 16384 -evp aes-256-gcm 2>&1 | awk -F: '$1 == "+R" { print $2, $NF }')
    ;;
archive) repeat "$2" 256 archive ;;
small-files) repeat "$2" 256 small_files ;;
processes) repeat "$2" 10 processes ;;
esac
