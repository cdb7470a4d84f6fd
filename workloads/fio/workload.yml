---
description: Direct I/O to one file that patchcost makes, by fio on the target.
reader: fio
client: target
params:
  directory:
    default: ""
    description: A folder on the disk to measure. By default, patchcost's state folder.
    pattern: (/[\w./@+-]*)?
  size_mib: {default: 1024, description: The file's size., min: 8}
  depth: {default: 1, description: Requests in flight.}
  engine: {default: libaio, description: fio's I/O engine., pattern: libaio|io_uring|psync}
rules:
  - holds: engine != 'psync' or depth == 1
    message: the psync engine has one request in flight, whatever `depth` says
tools:
  fio: {host: client, version: fio --version, packages: {Debian: fio, RedHat: fio}}
directory: "{{ directory }}"
space_mib: "{{ size_mib + 1 }}"
# Written out once, so that no read meets a hole and no write has to allocate.
setup: fio --name=layout --filename=data --size={{ size_mib }}M --rw=write --bs=1M --direct=1 --end_fsync=1
checks:
  - command: >-
      fio --name=check --filename=data --size=256k --rw=randwrite --direct=1 --ioengine={{ engine }}
      --verify=crc32c --verify_state_save=0 >&2 && echo verified
    answer: verified
cases:
  randread: {vars: {block: 4k, guard: --readonly}}
  randwrite: {vars: {block: 4k, guard: ""}}
  read: {vars: {block: 128k, guard: --readonly}}
  write: {vars: {block: 128k, guard: ""}}
# fio takes the counters itself, so that its own start is not charged to the I/O.
load: >-
  fio {{ guard }} --output-format=json --name=job --filename=data --allow_file_create=0 --size={{ size_mib }}M
  --rw={{ case }} --bs={{ block }} --direct=1 --ioengine={{ engine }} --iodepth={{ depth }}
  --time_based --runtime={{ seconds }} --exec_prerun="$COUNTERS" --exec_postrun="$COUNTERS"
  && mv job.prerun.txt "$BEFORE" && mv job.postrun.txt "$AFTER"
