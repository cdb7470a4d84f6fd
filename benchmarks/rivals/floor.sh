# shellcheck shell=sh
# The least that a trial can cost: reboot, and run each tool for its warm-up and its run. Nothing is checked or kept.
set -eu
on() { eval "${SSH%% *} -o ControlMaster=auto -o ControlPersist=20 -o ConnectTimeout=2 ${SSH#* } \"\$1\""; }

read -r began _ </proc/uptime
old=$(on 'cat /proc/sys/kernel/random/boot_id; reboot')
until new=$(on 'cat /proc/sys/kernel/random/boot_id') && [ "$new" != "$old" ]; do sleep 0.5; done
read -r booted _ </proc/uptime
echo "$began $booted" >"$CLOCK"
on "sh /srv/bench/tool dd 1 && sh /srv/bench/tool dd $LENGTH && sh /srv/bench/tool nginx"
for seconds in 1 "$LENGTH"; do wrk -t1 -c16 -d"$seconds" "http://127.0.0.1:$PORT/"; done
on 'sh /srv/bench/tool redis'
until redis-cli -p "$PORT" ping; do sleep 0.1; done
for seconds in 1 "$REDIS_LENGTH"; do timeout "$seconds" redis-benchmark -p "$PORT" -t get -c 16 -n 100000000 -q || test $? = 124; done
redis-cli -p "$PORT" shutdown
on "sh /srv/bench/tool fio 1 && sh /srv/bench/tool fio $LENGTH"
