---
description: A private nginx with fixed bodies, under wrk from the load host.
reader: wrk
client: loadgen
params:
  connections: {default: 64, description: Open connections.}
  threads: {default: 4, description: wrk's threads.}
rules:
  - holds: connections % threads == 0
    message: connections must be a multiple of threads, or wrk silently opens fewer
tools:
  nginx: {host: target, version: nginx -v, packages: {Debian: nginx, RedHat: nginx}}
  wrk: {host: client, version: wrk --version, packages: {Debian: wrk}}
  curl: {host: client, version: curl --version, packages: {Debian: curl, RedHat: curl}}
open_files: "{{ connections + 128 }}"
files: [nginx.conf]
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
