"""The installed tools, run briefly against files and loopback servers of the test's own."""

import contextlib
import json
import os
import socketserver
import subprocess
import threading
import time

import pytest

from patchcost_analysis.readers import parse
from support.local import free_port
from support.measurements import only, values


def output(*command):
    environment = os.environ | {"LC_ALL": "C"}
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, env=environment)
    return done.stdout + done.stderr


@contextlib.contextmanager
def answering(reply):
    """The port of a server that gives one reply to everything."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with contextlib.suppress(ConnectionError):
                while request := self.request.recv(4096):
                    self.request.sendall(b"-ERR no\r\n" * 2 if b"CONFIG" in request else reply)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield str(server.server_address[1])
        finally:
            server.shutdown()


@pytest.mark.parametrize(("status", "valid"), [(b"200 OK", True), (b"503 Busy", False)])
def test_wrk(status, valid):
    with answering(b"HTTP/1.1 " + status + b"\r\nContent-Length: 0\r\n\r\n") as port:
        run = only(output("wrk", "-t1", "-c2", "-d1", "--latency", f"http://127.0.0.1:{port}/ping"))
    assert (run.case, run.valid) == ("/ping connections=2", valid)
    assert values(run)["latency_p50"] > 0


@pytest.mark.parametrize("form", [["--csv"], ["-q"], []])
@pytest.mark.parametrize(("reply", "valid"), [(b"+OK\r\n", True), (b"-OOM full\r\n", False)])
def test_redis_benchmark(form, reply, valid):
    with answering(reply) as port:
        run = only(output("redis-benchmark", "-p", port, "-c", "1", "-n", "500", "-t", "set", *form))
    assert run.valid == valid
    assert ("throughput" in values(run)) == valid


def test_fio_text_and_json_of_one_run_agree(tmp_path):
    options = ["--name=mix", "--rw=randrw", "--size=1m", "--numjobs=2", "--time_based", "--runtime=200ms"]
    both = output("fio", f"--directory={tmp_path}", "--output-format=json+,normal", *options)
    text = both[: both.index("{")] + both[both.rindex("}") + 1 :]
    exact = parse(both)
    assert [run.case for run in exact] == [
        f"mix {way} rw=randrw bs=4k depth=1 jobs=2" for way in ("read", "write", "total")
    ]
    for from_json, from_text in zip(exact, parse(text), strict=True):
        assert (from_text.case, from_text.valid) == (from_json.case, True)
        assert values(from_text) == pytest.approx(values(from_json), rel=0.01)


def test_fio_status_interval_gives_the_final_figures(tmp_path):
    options = ["--name=a", "--size=1m", "--rate_iops=200", "--time_based", "--runtime=1500ms"]
    text = output("fio", f"--directory={tmp_path}", "--output-format=json", "--status-interval=1", *options)
    assert text.count("fio version") > 1
    assert only(text).seconds >= 1.49


def test_dd():
    run = only(output("dd", "if=/dev/zero", "of=/dev/null", "bs=1", "count=5000"))
    assert (run.case, run.valid, run.operations) == ("copy bs=1", True, 10000)


@pytest.mark.parametrize("jobs", [[], ["numjobs=2", "group_reporting"], ["numjobs=2"]])
def test_fio_through_its_server_is_one_case(tmp_path, jobs):
    options = ["[global]", f"directory={tmp_path}", "size=1m", "time_based", "runtime=300ms", *jobs]
    (tmp_path / "job").write_text("\n".join([*options, "[disk]", "rw=randread", ""]))
    address = f"sock:{tmp_path}/s"
    with subprocess.Popen(["fio", f"--server={address}"], stdout=subprocess.DEVNULL) as server:
        try:
            while not (tmp_path / "s").exists() and server.poll() is None:
                time.sleep(0.05)
            text = output("fio", "--output-format=json", f"--client={address}", tmp_path / "job")
        finally:
            server.terminate()
    run = only(text, "fio")
    assert "client_stats" in text
    assert (run.case, run.valid) == ("disk read rw=randread bs=4k depth=1" + " jobs=2" * bool(jobs), True)
    assert run.operations == pytest.approx(values(run)["throughput"] * run.seconds, rel=0.1)


@pytest.mark.parametrize("words", [["cpu"], ["memory"], ["threads"], ["cpu", "--rate=50", "--percentile=99"]])
def test_sysbench(words):
    run = only(output("sysbench", *words, "--time=1", "run"))
    assert (run.tool, run.operations > 0) == ("sysbench", True)
    assert values(run)
    assert ("rate=50" in run.case) == ("--rate=50" in words)


def test_sysbench_without_its_database():
    words = "oltp_point_select", "--mysql-host=127.0.0.1", f"--mysql-port={free_port()}"
    assert not only(output("sysbench", *words, "run")).valid


@pytest.mark.parametrize("words", [[], ["--reverse", "--parallel=2"], ["--udp", "--bitrate=8M"]])
def test_iperf3(words):
    common = ["--port", str(free_port())]
    serve = ["iperf3", "--server", "--bind", "127.0.0.1", "--forceflush", *common]
    client = ["iperf3", "--client", "127.0.0.1", "--json", "--time=1", *common, *words]
    assert not only(output(*client)).valid
    with subprocess.Popen(serve, stdout=subprocess.PIPE) as server:
        try:
            server.stdout.readline()
            text = output(*client)
        finally:
            server.kill()
    run, received = only(text), json.loads(text)["end"]["sum_received"]
    assert values(run)["bandwidth"] == pytest.approx(received["bits_per_second"] / 2**23)
    # At a fixed rate only a latency could show a cost, and iperf3 gives none.
    assert run.valid == ("--udp" not in words)


def test_stress_ng(tmp_path):
    stressors = "--getrandom", "1", "--null", "1", "--temp-path", tmp_path
    runs = parse(output("stress-ng", *stressors, "--timeout", "1", "--metrics-brief"))
    assert [(run.case.split()[0], run.valid) for run in runs] == [("getrandom", True), ("null", True)]
    assert all(
        values(run)["throughput"] == pytest.approx(run.operations / run.seconds, rel=0.05) for run in runs
    )


def test_hyperfine(tmp_path):
    output("hyperfine", "-Ni", "--runs=3", "--export-json", tmp_path / "a", "sleep 0.02", "false")
    slept, failed = parse((tmp_path / "a").read_text())
    assert (slept.case, slept.valid, failed.valid) == ("sleep 0.02", True, False)
    assert values(slept)["latency_mean"] >= 20
