"""The job on the cluster. The tests share a driver, because each start takes seconds."""

import base64
import gzip
import json
import shutil
from datetime import datetime
from decimal import Decimal
from ipaddress import ip_address

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import spark_resolve
from pyspark import SparkContext
from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession
from records import (
    JOB,
    ROOT,
    TEXTS,
    good_lines,
    single_process,
    written_lines,
)

BOM = b"\xef\xbb\xbf"
BAD_LINES = {
    b'{"id": "cut", "text": "Ann sa': "not one JSON object",
    b"plain words": "not one JSON object",
    b'{"id": "latin-1", "text": "caf\xe9"}': "not UTF-8",
    b'{"id": "null", "text": null}': "no `text`",
    b'{"id": "number", "text": 7}': "in `text`",
    b'{"text": "one"}\r{"text": "two"}': "carriage return",
}


@pytest.fixture(scope="module")
def spark(cluster):
    cluster.ensure_two_workers()
    try:
        with SparkSession.builder.config("spark.task.maxFailures", 1).getOrCreate() as spark:
            spark.sparkContext.addPyFile(str(JOB))
            yield spark
    finally:
        if SparkContext._gateway:
            SparkContext._gateway.proc.kill()
            SparkContext._gateway.proc.wait()


@pytest.fixture
def source(tmp_path):
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(spark, source, output):
    def run(*options):
        arguments = map(str, [source, output, *options])
        return spark_resolve.run(spark, spark_resolve.parse_arguments(list(arguments)))

    return run


def test_json_lines_equal_a_single_process_and_bad_ones_are_kept(run, source, output):
    good = good_lines(12) + [
        b'{"z": [1.50, {"a": null}], "id": 12345678901234567890123, "text": "Al hurt his arm."}',
        b'{"id": "talk", "turns": [{"speaker": "Ann", "text": "I lost my hat."}]}',
        b'{"doc_key": "words", "sentences": [["Al", "hurt", "his", "arm", "."]]}',
    ]
    blank = [b"", b" \t", BOM, "\u00a0".encode()]
    windows = [BOM + good[0], *blank, BOM + good[1], *good[2:5], b""]
    mixed = [good[5], *BAD_LINES, *good[6:10]]
    (source / "windows.jsonl").write_bytes(b"\r\n".join(windows))
    (source / "mixed.jsonl").write_bytes(b"\n".join(mixed))
    (source / "zipped.jsonl.gz").write_bytes(gzip.compress(b"\n".join(good[10:])))

    assert run("--partitions", 3) == {"resolved": len(good), "bad": len(BAD_LINES)}

    expected = single_process(windows + mixed + good[10:])
    assert any(json.loads(line)["clusters"] for line in expected)
    assert written_lines(output, "resolved") == sorted(expected)
    bad = [json.loads(line) for line in written_lines(output, "bad")]
    by_bytes = {base64.b64decode(b.get("line_base64", "")) or b["line"].encode(): b for b in bad}
    assert len(bad) == len(BAD_LINES)
    for line, cause in BAD_LINES.items():
        assert cause in by_bytes[line]["cause"]
        assert by_bytes[line]["file"].endswith("/mixed.jsonl")


def test_parquet_equals_a_single_process_and_keeps_its_columns(run, source, output):
    texts = [text.encode() for text in TEXTS] + [None, b"caf\xe9"]
    columns = {
        "id": range(len(texts)),
        "the.body": pa.array(texts, pa.binary()).view(pa.string()),
        "price": [Decimal("1.50")] * len(texts),
        "seen": [datetime(2021, 10, 31, 2, 30)] * len(texts),
        "nested": [{"tags": ["a", None], "raw": b"\xff"}] * len(texts),
    }
    table = pa.table(columns)
    pq.write_table(table[:3], source / "a.parquet")
    pq.write_table(table[3:].append_column("late", [[True] * 5]), source / "b.parquet")

    counts = run("--format", "parquet", "--text-column", "the.body")

    assert counts == {"resolved": len(TEXTS), "bad": 2}
    resolved = pq.read_table(output / "coref_status=resolved").sort_by("id")
    expected = [json.loads(line)["clusters"] for line in single_process(good_lines(len(TEXTS)))]
    for cluster in (cluster for clusters in expected for cluster in clusters):
        cluster["mentions"] = [mention | {"turn": None} for mention in cluster["mentions"]]
    assert resolved["clusters"].to_pylist() == expected
    assert resolved.select(list(columns)).to_pylist() == table[: len(TEXTS)].to_pylist()
    assert resolved["late"].to_pylist() == [None] * 3 + [True] * 3
    bad = pq.read_table(output / "coref_status=bad").sort_by("id")
    assert bad["the.body"].cast(pa.binary()).to_pylist() == texts[-2:]
    null, not_utf8 = bad["coref_cause"].to_pylist()
    assert "null" in null and "not UTF-8" in not_utf8
    assert all(file.endswith("/b.parquet") for file in bad["coref_file"].to_pylist())


def test_parquet_can_get_the_rewritten_text_and_its_edits(run, source, output):
    pq.write_table(pa.table({"text": TEXTS[:1]}), source / "a.parquet")

    run("--format", "parquet", "--to", "resolved", "--rewrite-threshold", 0)

    [row] = pq.read_table(output / "coref_status=resolved").to_pylist()
    line = json.loads(*single_process(good_lines(1), "--rewrite-threshold=0", to="resolved"))
    assert row["resolved"] == line["resolved"] != TEXTS[0]
    assert row["edits"] == [edit | {"turn": None} for edit in line["edits"]]


def test_a_partition_of_many_batches_is_resolved_with_the_options(run, source, output):
    lines = good_lines(4) + [b"{"] * 2500 + good_lines(4)
    (source / "a.jsonl").write_bytes(b"\n".join(lines))
    model = source.parent / "model"
    for crate in ["small", "words"]:
        shutil.copytree(ROOT / f"crates/coref-weights-{crate}/data", model, dirs_exist_ok=True)
    options = [f"--model={model}", "--threshold=0.9", "--refine", "--singletons"]

    assert run(*options) == {"resolved": 8, "bad": 2500}

    assert written_lines(output, "resolved") == sorted(single_process(lines, *options))


def test_a_missing_model_fails_the_job(run, source, output):
    (source / "a.jsonl").write_bytes(good_lines(1)[0])
    with pytest.raises(Exception, match="OSError.*not-there"):
        run("--model", source / "not-there")
    assert not list(output.glob("coref_status=*")) and not (output / "_SUCCESS").exists()


def test_a_missing_text_column_fails_the_job(run, source):
    pq.write_table(pa.table({"body": ["Rain fell."]}), source / "a.parquet")
    with pytest.raises(SystemExit, match="no string column `text`"):
        run("--format", "parquet")


def test_empty_input_is_fine_and_an_existing_output_is_refused(run, source, output):
    (source / "a.jsonl").touch()
    assert run() == {"resolved": 0, "bad": 0}
    with pytest.raises(AnalysisException, match="already exists"):
        run()
    assert (output / "_SUCCESS").exists()


@pytest.mark.usefixtures("spark")
def test_the_cluster_listens_on_loopback_only():
    ours = {process.pid for process in psutil.Process().children(recursive=True)}
    sockets = [s for s in psutil.net_connections() if s.pid in ours and s.status == "LISTEN"]
    addresses = {ip_address(socket.laddr.ip.removeprefix("::ffff:")) for socket in sockets}
    assert addresses and all(address.is_loopback for address in addresses)
