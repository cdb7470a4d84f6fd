# shellcheck shell=sh
# On the guest, untimed: the data and the commands that the two rivals share.
set -eu
mkdir -p /srv/bench
cd /srv/bench
fio --name=layout --filename=data --size=32M --rw=write --bs=1M --direct=1 >/dev/null
cat >nginx.conf <<END
pid nginx.pid;
events {}
http { access_log off; server { listen $GUEST_PORT; return 200 'Hello, World!'; } }
END
cat >tool <<END
cd /srv/bench
case \$1 in
dd) timeout --foreground -s INT \$2 dd if=/dev/zero of=/dev/null bs=1; test \$? = 124 ;;
fio) fio --name=job --filename=data --rw=randread --direct=1 --ioengine=libaio --time_based --runtime=\$2 ;;
nginx) nginx -p /srv/bench/ -c nginx.conf 2>/dev/null ;;
redis) kill \$(cat nginx.pid); redis-server --port $GUEST_PORT --protected-mode no --save '' --daemonize yes ;;
esac
END
sync
