"""The job under `spark-submit`, with a worker killed in the middle of a task."""

import json
import os

from cluster import PATIENCE_SECONDS, wait_for
from records import JOB, good_lines, single_process, written_lines

# On the victim, the first task runs whole. The second resolves a text and then waits.
STALLING_JOB = """
import os, signal, time
from pathlib import Path

import spark_resolve

folder, real_maker = Path({folder!r}), spark_resolve.resolver_maker

def stall(make_resolver):
    resolver = make_resolver()
    on_victim = os.getsid(0) == {victim}
    if on_victim and (folder / "ran").exists():
        resolver.resolve("Al hurt his arm.")
        (folder / "pid").write_text(str(os.getpid()))
        (folder / "pid").rename(folder / "stalled")
        while True:
            signal.pause()
    if on_victim:
        (folder / "ran").touch()
    else:
        # The other worker must not take every task first.
        while not (folder / "stalled").exists():
            time.sleep(0.1)
    return resolver

def stalling_maker(spark, args):
    make_resolver = real_maker(spark, args)
    return lambda: stall(make_resolver)

spark_resolve.resolver_maker = stalling_maker
spark_resolve.main()
"""


def test_the_output_is_the_same_when_a_worker_is_killed(cluster, tmp_path):
    cluster.ensure_two_workers()
    victim = cluster.workers[0]
    lines = good_lines(16) + [b'{"broken": %d' % number for number in range(8)]
    source, output, events = tmp_path / "in.jsonl", tmp_path / "out", tmp_path / "events"
    source.write_bytes(b"\n".join(lines))
    events.mkdir()
    job = tmp_path / "job.py"
    job.write_text(STALLING_JOB.format(folder=str(tmp_path), victim=victim.process.pid))
    settings = {"enabled": "true", "dir": events, "compress": "false", "rolling.enabled": "false"}

    driver = cluster.submit(
        *(f"--conf=spark.eventLog.{name}={value}" for name, value in settings.items()),
        *["--py-files", JOB, job, source, output, "--partitions", "4"],
    )
    wait_for((tmp_path / "stalled").exists, driver)
    assert os.getsid(int((tmp_path / "stalled").read_text())) == victim.process.pid
    victim.kill()

    assert driver.process.wait(PATIENCE_SECONDS) == 0, driver.log.read_text()
    assert '{"resolved": 16, "bad": 8}' in driver.log.read_text()
    assert written_lines(output, "resolved") == sorted(single_process(lines))
    assert [json.loads(bad)["line"].encode() for bad in written_lines(output, "bad")] == lines[16:]

    [event_log] = events.glob("app-*")
    logged = map(json.loads, event_log.read_text().splitlines())
    ends = [event for event in logged if event["Event"] == "SparkListenerTaskEnd"]
    [lost] = [end for end in ends if end["Task End Reason"]["Reason"] == "ExecutorLostFailure"]
    executors = [
        end["Task Info"]["Executor ID"]
        for end in ends
        if end["Stage ID"] == lost["Stage ID"] and end["Task End Reason"]["Reason"] == "Success"
    ]
    assert len(executors) == 4
    assert executors.count(lost["Task Info"]["Executor ID"]) == 1
