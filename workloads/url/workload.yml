---
description: A service of your own that runs on the target, under wrk from the load host.
reader: wrk
parallel_clients: true
params:
  service_port: {default: 80, description: The service's port on the target.}
  scheme: {default: http, pattern: "https?", description: "`http` or `https`. The certificate is not checked."}
  path: {default: /, pattern: "/[!-~]*", description: "The path, with any query."}
  status: {default: 200, description: "What a GET of it must answer before any load. 0: anything.", min: 0}
  header: {default: "", pattern: "([\\w-]+: [ -~]+)?", description: "A header, such as `Host: shop`. It is saved with the results."}
  headers_file: {default: "", file: true, description: "A file of headers, one a line. These stay out of the results."}
  script: {default: "", file: true, description: A Lua script for wrk.}
  connections: {default: 64, description: Open connections.}
  threads: {default: 4, description: wrk's threads.}
rules:
  - holds: connections % threads == 0
    message: connections must be a multiple of threads, or wrk silently opens fewer
tools:
  wrk: {host: client, version: wrk --version, packages: {Debian: wrk}}
  curl: {host: client, version: curl --version, packages: {Debian: curl, RedHat: curl, Suse: curl}}
artifacts:
  headers: {host: client, path: "{{ headers_file }}", when: headers_file}
  script: {host: client, path: "{{ script }}", when: script}
open_files: "{{ connections + 128 }}"
client_files: [with-url.sh]
# The host starts the service as it boots, which may take a while.
start_seconds: 120
# wrk counts a redirect, to a login page for instance, as a success.
checks:
  - command: >-
      got=$(sh with-url.sh curl -qsSk --globoff --noproxy '*' -o /dev/null -w '%{http_code}') &&
      { test {{ status }} = 0 || test "$got" = {{ status }} || { echo "it answered $got, not {{ status }}."; false; }; }
cases:
  url: {}
load: >-
  sh with-url.sh wrk --latency --timeout 8s --threads {{ threads }} --connections {{ connections }}
  --duration {{ seconds }}s {%- if script %} --script script/{{ script | basename | quote }}{% endif %}
