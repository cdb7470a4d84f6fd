---
description: A private nginx with fixed bodies, under wrk from the load host.
reader: wrk
parallel_clients: true
client: loadgen
params:
  connections: {default: 64, description: "Open connections. Sized from the hosts, unless given."}
  threads: {default: 4, description: "wrk's threads. Sized likewise."}
# A CPU of the target needs some 32 requests in flight to be kept busy over a local network.
sizing:
  threads: >-
    {% set most = [client_cpus, target_cpus, [32 * target_cpus * scale, 1] | max] | min | int -%}
    {% for n in range(most, 0, -1) if 'connections' in unsized or connections % n == 0 %}{{ n if loop.first }}{% endfor %}
  connections: "{{ [[32 * target_cpus, 64] | max * scale // threads, 1] | max * threads }}"
rules:
  - holds: connections % threads == 0
    message: connections must be a multiple of threads, or wrk silently opens fewer
tools:
  nginx: {host: target, version: nginx -v, packages: {Debian: nginx, RedHat: nginx, Suse: nginx}}
  wrk: {host: client, version: wrk --version, packages: {Debian: wrk}}
  curl: {host: client, version: curl --version, packages: {Debian: curl, RedHat: curl, Suse: curl}}
open_files: "{{ connections + 128 }}"
files: [nginx.conf]
self_contained: true
server: nginx -p {{ work }}/ -c nginx.conf
checks:
  - command: curl -qsS --noproxy '*' -w ' %{http_code} %{content_type}' http://{{ url_host }}:{{ dial_port }}/plaintext
    answer: Hello, World! 200 text/plain
  - command: curl -qsS --noproxy '*' -w ' %{http_code} %{content_type}' http://{{ url_host }}:{{ dial_port }}/json
    answer: '{"message":"Hello, World!"} 200 application/json'
cases:
  plaintext: {}
  json: {}
# wrk leaves responses slower than its timeout out of the latency figures, so the timeout is long.
load: >-
  wrk --latency --timeout 8s --threads {{ threads }} --connections {{ connections }}
  --duration {{ seconds }}s http://{{ url_host }}:{{ dial_port }}/{{ case }}
