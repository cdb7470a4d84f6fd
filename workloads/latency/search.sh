# shellcheck shell=sh
# search.sh RATE SECONDS PERCENTILE LIMIT_MS PRECISION_PCT: double the rate until the limit is missed, then halve the gap.
set -eu
# shellcheck disable=SC1091 # rendered beside this file
. ./attack.sh
rate=$1 seconds=$2 percentile=$3 limit=$4 precision=$5

# Print `met`, `missed`, or `unsent` where the answers were good but the load host could not keep up.
try() {
    attack "$1" "$seconds"
    { report text && report hdrplot; } | awk -v rate="$1" -v percentile="$percentile" -v limit="$limit" '
        $1 == "Requests" { total = $(NF - 2) + 0; sent = $(NF - 1) + 0 }
        $1 == "Status" { for (n = 4; n <= NF; n++) if (sub(/^2..:/, "", $n)) good += $n }
        $1 ~ /^[0-9]/ && !found && $2 * 100 >= percentile - 1e-6 { found = 1; ms = $1 }
        END {
            verdict = !found || good < total || ms > limit ? "missed" : sent < 0.98 * rate ? "unsent" : "met"
            printf "%d/s: sent %d/s, %d of %d good, p%g %s ms: %s\n", rate, sent, good, total, percentile, ms, verdict >"/dev/stderr"
            print verdict
        }'
}

low=0 high=0 why=
while :; do
    verdict=$(try "$rate")
    case $verdict in
    met) low=$rate ;;
    *) high=$rate why=$verdict ;;
    esac
    if [ "$high" = 0 ]; then rate=$((rate * 2)) && continue; fi
    rate=$(((low + high) / 2))
    if awk "BEGIN { exit !($high <= $low * (1 + $precision / 100) || $rate == $low) }"; then break; fi
    # Below this, the percentile would rest on fewer than ten requests.
    if awk "BEGIN { exit !($rate * $seconds * (100 - $percentile) < 999) }"; then break; fi
done
if [ "$why" = unsent ]; then
    echo "the load host cannot send $high requests a second, so the limit found is its own" >&2
    exit 1
elif [ "$low" = 0 ]; then
    echo "even at $high requests a second, p$percentile was over $limit ms or requests failed" >&2
    exit 1
fi
echo "highest rate: $low"
