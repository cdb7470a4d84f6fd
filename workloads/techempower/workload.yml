---
description: A Java server on Rapidoid with TechEmpower-style `/plaintext` and `/json`, under wrk from the load host.
reader: wrk
parallel_clients: true
client: loadgen
params:
  cases: {default: "plaintext,json", description: "The cases to measure, with commas."}
  warmup_seconds: {default: 15, description: "Load before an endpoint's first run, not measured."}
  connections: {default: 256, description: "Open connections, for a case that does not name its own."}
  threads: {default: 4, description: "wrk's threads; never more than a case's connections."}
  pipeline: {default: 16, description: Requests in each write of the pipelined cases.}
  primer_seconds: {default: 0, min: 0, description: "Load at 8 connections, before the warm-up."}
  warmup_connections: {default: 0, min: 0, description: "Connections of the warm-up; 0 for the case's own."}
  most_connections: {default: 0, min: 0, description: "Holds every case to this many, whatever its name says; 0 for no cap."}
  workers: {default: 0, min: 0, description: "The server's threads; 0 for one on each CPU."}
  heap: {default: 2g, pattern: '[1-9]\d*[mg]', description: "The server's heap."}
presets:
  techempower:
    cases: json-16,json-32,json-64,json-128,json-256,json-512,pipelined-256,pipelined-1024,pipelined-4096,pipelined-16384
    threads: 8
    primer_seconds: 5
    warmup_connections: 512
    seconds: 15
  sustained: {threads: 8, connections: 1024, seconds: 300, warmup_seconds: 30}
smoke: {primer_seconds: 1, most_connections: 1024, heap: 512m}
rules:
  - holds: connections % threads == 0
    message: connections must be a multiple of threads, or wrk silently opens fewer
  - holds: "'-' not in cases or 256 % threads == 0"
    message: with cases that name their connections, threads must be a power of two up to 256
  - holds: not most_connections or most_connections >= threads
    message: most_connections must be at least threads
  - holds: pipeline <= 512
    message: pipeline can be at most 512
tools:
  java:
    host: target
    version: java -XX:-UsePerfData -version
    packages:
      Debian: default-jre-headless
      RedHat: [java-21-openjdk-headless, java-21-amazon-corretto-headless]
      Suse: [java-21-openjdk-headless, java-17-openjdk-headless]
  wrk: {host: client, version: wrk --version, packages: {Debian: wrk}}
artifacts:
  jars:
    host: target
    maven:
      com.fasterxml.jackson.core:jackson-annotations:2.8.0: e61b7343aceeb6ecda291d4ef133cd3e765f178c631c357ffd081abab7f15db8
      com.fasterxml.jackson.core:jackson-core:2.8.5: 85b48d80d0ff36eecdc61ab57fe211a266b9fc326d5e172764d150e29fc99e21
      com.fasterxml.jackson.core:jackson-databind:2.8.5: 2ed1d9d9ad732093bbe9f2c23f7d143c35c092ccc48f1754f23d031f8de2436e
      com.fasterxml.jackson.dataformat:jackson-dataformat-xml:2.8.5: aae327fa3e46a040a0beb9cd70de5952fb2899b4cbbf99686110c7c8abee3db7
      com.fasterxml.jackson.dataformat:jackson-dataformat-yaml:2.8.5: f30de6d4c74cdac2e77cd310675125b81857c0929a6c9c74588f000a6f411b12
      com.fasterxml.jackson.module:jackson-module-afterburner:2.8.5: cd1ecfe1f3e8ef119fef03886783a5e27feac263080ccaa1da167481bcabd78f
      com.fasterxml.jackson.module:jackson-module-jaxb-annotations:2.8.5: 764081b498e88a961cd3e86cb7789b246c483282ab209e268527efd24000f015
      com.fasterxml.woodstox:woodstox-core:5.0.3: a1c04b64fbfe20ae9f2c60a3bf1633fed6688ae31935b6bd4a457a1bbb2e82d4
      javax.inject:javax.inject:1: 91c77044a50c481636c32d916fd89c9118a72195390452c81065080f957de7ff
      org.codehaus.woodstox:stax2-api:3.1.4: 86d7c0b775a7c9b454cc6ba61d40a8eb3b99cc129f832eb9b977a3755b4b338e
      org.javassist:javassist:3.22.0-GA: 59531c00f3e3aa1ff48b3a8cf4ead47d203ab0e2fd9e0ad401f764e05947e252
      org.rapidoid:rapidoid-buffer:5.5.5: 6d4086399836ba9b481c4930178f1655f7c3f31db27044f795bd95b3bdeabfdf
      org.rapidoid:rapidoid-commons:5.5.5: c9f0e69a6e5163527c21841e7b3b63e25dc20671c1906e690c4558a08903f52a
      org.rapidoid:rapidoid-essentials:5.5.5: b0f48f606a5c146b3855ac81e0408af871617730ca23a8569f9718df60cdb60e
      org.rapidoid:rapidoid-http-fast:5.5.5: 90953a97562c5f9e7d2e1d45a69d8f8af0ff7731d368c67e397958c27be9fba2
      org.rapidoid:rapidoid-inject:5.5.5: d1a4f521e7e5c850708f9f4e5517a1a088218858cf67117f57e1ab44c297d774
      org.rapidoid:rapidoid-jpa:5.5.5: d14bf533bd03cf98c3f5cf73f32865d36748916ac5aeef844f77bfce77116e03
      org.rapidoid:rapidoid-net:5.5.5: afe1c881262e08b58f014f3db561cda84df6c7d709a51640b2fea8aafbfc300c
      org.rapidoid:rapidoid-render:5.5.5: b4e53400afe1014e7bbf1ff010445a6787f8ff0de8b0df9c6529b38f4eef1730
      org.rapidoid:rapidoid-sql:5.5.5: 74dc4db600cf0b6fae69d2c9df8cc63d7ad5c4a01aaf5e64e41d227593eed822
      org.yaml:snakeyaml:1.17: 5666b36f9db46f06dd5a19d73bbff3b588d5969c0f4b8848fde0f5ec849430a5
  # A compiler that runs on a JRE, so the target needs no JDK.
  compiler:
    host: target
    maven:
      org.eclipse.jdt:ecj:3.26.0: ac0ba5876eaf7ebb47749a0d1be179c51f194b9dd0b875d1c09e1b530f5a2db5
space_mib: 20
# wrk counts a socket that it cannot open as one error, and goes on with fewer connections.
open_files: "{{ ([connections, warmup_connections] + cases.replace('-', ',').split(',') | map('int') | list) | max + 512 + 4 * workers }}"
files: [Server.java]
client_files: [pipeline.lua, verify.lua]
setup: >-
  $UNPRIVILEGED java -XX:-UsePerfData -jar compiler/ecj-3.26.0.jar -8 -proc:none -d classes
  -classpath "$(printf %s: jars/*.jar)" Server.java
self_contained: true
server: >-
  java -XX:-UsePerfData -XX:+UseParallelGC -XX:+ExitOnOutOfMemoryError -Xms{{ heap }} -Xmx{{ heap }} -XX:+AlwaysPreTouch
  -classpath 'classes:jars/*' Server {{ bind }} {{ port }} {{ workers }}
start_seconds: 90
checks:
  # Checks follow every start of the server, which is then cold.
  - command: rm -f warm-*
  - command: >-
      wrk --threads 1 --connections 1 --duration 1s --script verify.lua
      http://{{ url_host }}:{{ dial_port }} -- {{ pipeline }}
cases:
  plaintext: {vars: {kind: plaintext, level: 0}}
  json: {vars: {kind: json, level: 0}}
  pipelined: {vars: {kind: pipelined, level: 0}}
  json-16: {vars: {kind: json, level: 16}}
  json-32: {vars: {kind: json, level: 32}}
  json-64: {vars: {kind: json, level: 64}}
  json-128: {vars: {kind: json, level: 128}}
  json-256: {vars: {kind: json, level: 256}}
  json-512: {vars: {kind: json, level: 512}}
  pipelined-256: {vars: {kind: pipelined, level: 256}}
  pipelined-1024: {vars: {kind: pipelined, level: 1024}}
  pipelined-4096: {vars: {kind: pipelined, level: 4096}}
  pipelined-16384: {vars: {kind: pipelined, level: 16384}}
warmup: |-
  {% set url = "http://%s:%s/%s" % (url_host, dial_port, "json" if kind == "json" else "plaintext") -%}
  {% set open = [warmup_connections or level or connections, most_connections] | select | min -%}
  [ -e warm-{{ kind }} ] && exit
  {% if primer_seconds %}wrk --timeout 8s --threads {{ [threads, 8] | min }} --connections 8 --duration {{ primer_seconds }}s {{ url }}{% endif %}
  wrk --timeout 8s --threads {{ [threads, open] | min }} --connections {{ open }} --duration {{ seconds }}s {{ url }}
  {%- if kind == "pipelined" %} --script pipeline.lua -- {{ pipeline }}{% endif %} && : >warm-{{ kind }}
# wrk leaves responses slower than its timeout out of the latency figures, so the timeout is long.
# When it pipelines, it times batches and corrects them as if they were requests, so those figures are dropped.
load: >-
  {% set open = [level or connections, most_connections] | select | min -%}
  wrk --timeout 8s --threads {{ [threads, open] | min }} --connections {{ open }}
  --duration {{ seconds }}s http://{{ url_host }}:{{ dial_port }}/{{ "json" if kind == "json" else "plaintext" }}
  {% if kind == "pipelined" %}--script pipeline.lua -- {{ pipeline }} | sed '/^ *Latency/d'{% else %}--latency{% endif %}
