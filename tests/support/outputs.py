"""Small outputs in each tool's layout, with figures made up for the tests."""

import json


def wrk(requests=200000, rate=20000.0, errors="", p99="9.10ms", url="http://web1:8080/json", connections=64):
    return f"""Running 10s test @ {url}
  2 threads and {connections} connections
  Thread Stats   Avg      Stdev     Max   +/- Stdev
    Latency   850.00us    1.20ms   1.50s    90.00%
    Req/Sec    10.05k   410.00    11.00k    70.00%
  Latency Distribution
     50%  700.00us
     75%    0.95ms
     90%    2.00ms
     99%    {p99}
  {requests} requests in 10.00s, 30.00MB read
{errors}Requests/sec: {rate:9.2f}
Transfer/sec:      3.00MB
"""


def wrk2(mean="4.00ms", calibrated=True):
    calibration = "  Thread calibration: mean lat.: 4.100ms, rate sampling interval: 12ms\n" * calibrated
    return f"""Running 1m test @ http://web1/
  1 threads and 8 connections
{calibration}  Thread Stats   Avg      Stdev     Max   +/- Stdev
    Latency     {mean}    1.00ms   0.90m    70.00%
    Req/Sec   100.00     10.00   140.00     80.00%
  Latency Distribution (HdrHistogram - Recorded Latency)
 50.000%    3.50ms
 99.000%    8.00ms
 99.900%    0.88m
 99.990%    0.90m
100.000%    0.90m

  Detailed Percentile spectrum:
       Value   Percentile   TotalCount 1/(1-Percentile)

       1.000     0.000000            1         1.00
----------------------------------------------------------

  Latency Distribution (HdrHistogram - Uncorrected Latency (measured without taking delayed starts))
 50.000%    1.50ms
 99.000%    2.00ms
----------------------------------------------------------
  6000 requests in 1.00m, 1.00MB read
Requests/sec:    100.00
Transfer/sec:     17.07KB
"""


def fio_job(name="disk", group=0, iops=2500.0, seconds=10.0, direction="read", options=None, **more):
    count = round(iops * seconds)
    flow = {
        "io_bytes": count * 4096,
        "io_kbytes": count * 4,
        "bw_bytes": round(iops * 4096),
        "bw": round(iops * 4),
        "iops": iops,
        "runtime": round(seconds * 1000),
        "total_ios": count,
        "clat_ns": {"mean": 1e9 / iops, "percentile": {"50.000000": 350000, "99.000000": 900000}},
    }
    job = {"jobname": name, "groupid": group, "error": 0, "elapsed": int(seconds) + 1}
    return job | {"job options": {"rw": f"rand{direction}"} | (options or {}), direction: flow} | more


def fio_json(*jobs, at=1000.0, key="jobs"):
    document = {"fio version": "fio-3.33", "timestamp_ms": round(at * 1000), key: list(jobs or [fio_job()])}
    return json.dumps(document, indent=2, separators=(",", " : ")) + "\n"


FIO_PLAN = """disk: (g=0): rw=randread, bs=(R) 4096B-4096B, (W) 4096B-4096B, ioengine=libaio, iodepth=8
fio-3.7
Starting 1 process
"""


def fio_report(flow="IOPS=2500, BW=9.77MiB/s (10.2MB/s)(97.7MiB/10000msec)", count=25000, pid=71):
    return f"""
disk: (groupid=0, jobs=1): err= 0: pid={pid}: Mon Jan  8 10:00:00 2018
   read: {flow}
    slat (usec): min=2, max=90, avg= 5.00, stdev= 1.00
    clat (usec): min=90, max=4100, avg=395.00, stdev=80.00
     lat (usec): min=95, max=4105, avg=400.00, stdev=80.00
    clat percentiles (usec):
     |  1.00th=[  100], 50.00th=[  350],
     | 99.00th=[  900], 99.90th=[ 2100]
  fsync/fdatasync/sync_file_range:
    sync percentiles (msec):
     | 50.00th=[   70]
     issued rwts: total={count},0,0,0 short=0,0,0,0 dropped=0,0,0,0

Run status group 0 (all jobs):
"""


FIO_2_TEXT = """old: (g=0): rw=write, bs=1M-1M/1M-1M, ioengine=sync, iodepth=1
2.0.13
Starting 1 process
old: (groupid=0, jobs=1): err= 0: pid=9
  write: io=3000.0MB, bw=153600KB/s, iops=150 , runt= 20000msec
    clat (msec): min=2 , max=40 , avg= 6.60, stdev= 1.00
    clat percentiles (msec):
     | 50.00th=[    6], 99.00th=[   21]
     issued    : total=r=0/w=3000/d=0, short=r=0/w=0/d=0

Run status group 0 (all jobs):
"""

REDIS_HEADER = (
    '"test","rps","avg_latency_ms","min_latency_ms","p50_latency_ms","p95_latency_ms","p99_latency_ms",'
    '"max_latency_ms"\n'
)
REDIS_CSV = REDIS_HEADER + '"SET","81000.50","0.400","0.100","0.350","0.600","0.900","3.000"\n'
REDIS_QUIET = (
    " \rSET: rps=0.0 (overall: -nan) avg_msec=-nan (overall: -nan)\r     \r"
    "SET: 81000.50 requests per second, p50=0.350 msec\n"
)


def redis_text(seconds="12.35", clients=50, threads="no"):
    return f"""====== SET ======
  1000000 requests completed in {seconds} seconds
  {clients} parallel clients
  3 bytes payload
  keep alive: 1
  multi-thread: {threads}

Latency by percentile distribution:
50.000% <= 0.350 milliseconds (cumulative count 500100)

Summary:
  throughput summary: 81000.50 requests per second
  latency summary (msec):
          avg       min       p50       p95       p99       max
        0.400     0.100     0.350     0.600     0.900     3.000
"""


def rally_rows(load_errors="0", search_latency="12.5"):
    return [
        ("Metric", "Task", "Value", "Unit"),
        ("Store size", "", "1.5", "GB"),
        ("Mean Throughput", "load", "4000.5", "docs/s"),
        ("Median Throughput", "load", "4100.5", "docs/s"),
        ("99th percentile latency", "load", "80.5", "ms"),
        ("99.99th percentile latency", "load", "700", "ms"),
        ("99th percentile service time", "load", "80.5", "ms"),
        ("error rate", "load", load_errors, "%"),
        ("Median Throughput", "search", "20.01", "ops/s"),
        ("50th percentile latency", "search", search_latency, "ms"),
        ("50th percentile service time", "search", "11.25", "ms"),
        ("error rate", "search", "0", "%"),
    ]


def markdown(rows):
    lines = ["| " + " | ".join(f"{cell:>12}" for cell in row) + " |\n" for row in rows]
    return "".join([lines[0], "|---:" * len(rows[0]) + "|\n", *lines[1:]])


def separated(rows, delimiter=","):
    return "".join(delimiter.join(row) + "\n" for row in rows)


def race(error_rate=0.0, version="rally-version"):
    task = {
        "task": "load",
        "throughput": {"mean": 4000.5, "median": 4100.5, "unit": "docs/s"},
        "latency": {"50_0": 40.0, "99_9": 300.0, "100_0": 800.0, "mean": 45.0, "unit": "ms"},
        "error_rate": error_rate,
    }
    return json.dumps({version: "2.0.0", "results": {"op_metrics": [task]}}, indent=1) + "\n"


def vegeta(requests=6000, attack="59.99s", codes=None, slowest="1m2.5s"):
    return f"""Requests      [total, rate, throughput]         {requests}, 100.02, 100.01
Duration      [total, attack, wait]             {attack}, {attack}, 1.5ms
Latencies     [min, mean, 50, 90, 95, 99, max]  310ns, 950.5µs, 800µs, 1.5ms, 2ms, 1.25s, {slowest}
Bytes In      [total, mean]                     600000, 100.00
Bytes Out     [total, mean]                     0, 0.00
Success       [ratio]                           100.00%
Status Codes  [code:count]                      {codes or f"200:{requests}"}
Error Set:
"""


def vegeta_json(requests=6000, success=1.0, began="2020-01-01T00:00:00Z"):
    report = {
        "latencies": {"mean": 950500, "50th": 800000, "99th": 1250000000},
        "bytes_in": {"total": 600000},
        "earliest": began,
        "duration": (requests - 1) * 10**7,
        "wait": 1500000,
        "requests": requests,
        "throughput": 100.01 * success,
        "success": success,
        "errors": [] if success == 1 else ["503 Service Unavailable"],
    }
    return json.dumps(report) + "\n"


def pgbench(processed="30000", more=""):
    return f"""pgbench (16.1)
transaction type: <builtin: TPC-B (sort of)>
scaling factor: 10
query mode: simple
number of clients: 8
number of threads: 2
duration: 60 s
number of transactions actually processed: {processed}
{more}latency average = 16.000 ms
initial connection time = 20.000 ms
tps = 500.125000 (without initial connection time)
"""


PGBENCH_9 = """transaction type: TPC-B (sort of)
scaling factor: 10
query mode: simple
number of clients: 8
number of transactions per client: 100
number of transactions actually processed: 800/800
latency average: 0.000 ms
tps = 490.000000 (including connections establishing)
tps = 500.125000 (excluding connections establishing)
"""


def diskspd_text(seconds="10.00", size="8192"):
    def table(name, count, mean):
        cells = f"{count * 8192} | {count} | {count / 1280:.2f} | {count / 10:.2f} | {mean} | 0.100"
        header = "thread | bytes | I/Os | MiB/s | I/O per s | AvgLat | LatStdDev | file"
        return f"{name} IO\n{header}\n-----\n     0 | {cells} | t.dat (1GiB)\n-----\ntotal:   {cells}\n\n"

    return f"""Input parameters:

\ttimespan:   1
\tduration: 10s
\tmeasuring latency
\tpath: 't.dat'
\t\tperforming mix test (read/write ratio: 75/25)
\t\tblock size: {size}
\t\tusing random I/O (alignment: 8192)
\t\tnumber of outstanding I/O operations: 4

Results for timespan 1:

actual test time:\t{seconds}s
thread count:\t\t1

{table("Total", 40000, "1.000")}{table("Read", 30000, "0.500")}{table("Write", 10000, "2.500")}
total:
  %-ile |  Read (ms) | Write (ms) | Total (ms)
----------------------------------------------
   50th |      0.400 |      2.000 |      0.600
3-nines |      3.000 |      9.000 |      7.000
    max |      4.000 |     12.000 |     12.000
"""


def diskspd_xml(result=None):
    thread = (
        "<Thread><Target><Path>R&D.dat</Path><BytesCount>4096000</BytesCount><IOCount>1000</IOCount>"
        "<ReadBytes>0</ReadBytes><ReadCount>0</ReadCount>"
        "<WriteBytes>4096000</WriteBytes><WriteCount>1000</WriteCount></Target></Thread>\n"
    )
    result = result or (
        "<TestTimeSeconds>10.00</TestTimeSeconds>\n"
        "<Latency><AverageWriteMilliseconds>1.250</AverageWriteMilliseconds>\n"
        "<Bucket><Percentile>99</Percentile><WriteMilliseconds>6.000</WriteMilliseconds></Bucket></Latency>\n"
        + thread
        * 2
    )
    return f"""<Results>
<Profile><TimeSpans><TimeSpan><Duration>10</Duration><Targets><Target>
<BlockSize>4096</BlockSize><Random>4096</Random><RequestCount>2</RequestCount><WriteRatio>100</WriteRatio>
</Target></Targets></TimeSpan></TimeSpans></Profile>
<TimeSpan>
{result}</TimeSpan>
</Results>
"""


def crystal(rows):
    return f"CrystalDiskMark x64\n    Crystal Dew World\n\n{rows}\n\n  Test : 1 GiB (x5)\n"


CRYSTAL_8 = crystal("""[Read]
  SEQ    1MiB (Q=  8, T= 1):   524.288 MB/s [    500.0 IOPS] < 16000.00 us>
[Write]
  RND    4KiB (Q= 32, T=16):    40.960 MB/s [  10000.0 IOPS] <151200.00 us>
  RND    4KiB (Q=  1, T= 1):     0.000 MB/s [      0.0 IOPS] <     0.00 us>
[Mix] Read 70%/Write 30%
  RND    4KiB (Q=  1, T= 1):     4.096 MB/s [   1000.0 IOPS] <   990.00 us>""")


def dd(reads="3000+0", writes="3000+0", copied="3000 bytes (3.0 kB, 2.9 KiB) copied, 2 s, 1.5 kB/s"):
    return f"{reads} records in\n{writes} records out\n{copied}\n"


def sysbench(rate="", ignored=0):
    return f"""sysbench 1.0.20 (using system LuaJIT 2.1.0-beta3)

Number of threads: 8
{rate and f"Target transaction rate: {rate}/sec"}
Threads started!

SQL statistics:
    transactions:                        30000  (500.00 per sec.)
    queries:                             600000 (10000.00 per sec.)
    ignored errors:                      {ignored}      (0.00 per sec.)

General statistics:
    total time:                          60.0000s
    total number of events:              30000

Latency (ms):
         avg:                                   16.00
         95th percentile:                       25.25
         sum:                               480000.00

Threads fairness:
"""


def iperf3(limit=0, seconds=10.0):
    flow = {"seconds": seconds, "bytes": round(seconds * 100 * 2**20), "bits_per_second": 800.0 * 2**20}
    test = {"protocol": "TCP", "num_streams": 1, "blksize": 4096, "duration": 10, "target_bitrate": limit}
    end = {"streams": [{"sender": flow}], "sum_received": flow, "cpu_utilization_percent": {"host_total": 5}}
    return json.dumps({"start": {"version": "iperf 3.12", "test_start": test}, "end": end}, indent=1) + "\n"


def stress_ng(ending="successful"):
    return f"""stress-ng: info:  [7] dispatching hogs: 1 pipe, 1 fork
stress-ng: metrc: [7] stressor       bogo ops real time  usr time  sys time   bogo ops/s     bogo ops/s
stress-ng: metrc: [7] pipe              50000     10.00      1.00      4.00      5000.00       10000.00
stress-ng: metrc: [7] fork               2000     10.00      2.00      6.00       200.00         250.00
stress-ng: info:  [7] {ending} run completed in 10.01s
"""


def hyperfine(codes=(0, 0, 0)):
    times = {"mean": 0.25, "stddev": 0.01, "median": 0.25, "times": [0.24, 0.25, 0.26], "exit_codes": codes}
    return json.dumps({"results": [{"command": "make -s", **times}]}, indent=1) + "\n"


def memtier(before=""):
    return f"""{before}2         Threads
10        Connections per thread
30        Seconds


ALL STATS
====================================================================================================
Type         Ops/sec     Hits/sec   Misses/sec    Avg. Latency     p50 Latency     p99 Latency   KB/sec
----------------------------------------------------------------------------------------------------
Sets         1000.00          ---          ---         2.10000         2.00000         6.00000    70.00
Gets         9000.00      9000.00         0.00         1.98000         1.90000         5.00000   954.00
Totals      10000.00      9000.00         0.00         2.00000         1.95000         5.50000  1024.00
"""


def phoronix(*systems):
    entries = "".join(
        f"<Entry><Identifier>{name}</Identifier><Value>{value}</Value><RawString>11:12:13</RawString></Entry>\n"
        for name, value in systems or [("old", "12")]
    )
    return f"""<?xml version="1.0"?>
<PhoronixTestSuite>
<Result><Identifier>pts/build-1.0</Identifier><Description>Time To Compile</Description><Scale>Seconds</Scale>
<Proportion>LIB</Proportion><DisplayFormat>BAR_GRAPH</DisplayFormat>
<Data>{entries}</Data></Result>
</PhoronixTestSuite>
"""


EVERY_FORM = {
    "wrk.txt": wrk(),
    "wrk2.txt": wrk2(),
    "fio.json": fio_json(),
    "fio-3.txt": FIO_PLAN + fio_report(),
    "fio-2.txt": FIO_2_TEXT,
    "redis.csv": REDIS_CSV,
    "redis-old.csv": '"SET","81000.50"\n"GET","90000.25"\n',
    "redis-quiet.txt": REDIS_QUIET,
    "redis.txt": redis_text(),
    "rally.md": markdown(rally_rows()),
    "rally.csv": separated(rally_rows()),
    "race.json": race(),
    "vegeta.txt": vegeta(),
    "vegeta.json": vegeta_json(),
    "pgbench.txt": pgbench(),
    "pgbench-9.txt": PGBENCH_9,
    "diskspd.txt": diskspd_text(),
    "diskspd.xml": diskspd_xml(),
    "crystal.txt": CRYSTAL_8,
    "dd.txt": dd(),
    "sysbench.txt": sysbench(),
    "iperf3.json": iperf3(),
    "stress-ng.txt": stress_ng(),
    "hyperfine.json": hyperfine(),
    "memtier.txt": memtier(),
    "phoronix.xml": phoronix(),
}
