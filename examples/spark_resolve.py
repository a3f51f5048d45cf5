"""Runs `coref resolve` over a JSON Lines or Parquet data set, with one process a partition."""

import argparse
import json
import re
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any, NamedTuple, NoReturn, Self

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Observation, SparkSession
from pyspark.sql import functions as sql

STATUS, CAUSE, FILE, ANSWER = "coref_status", "coref_cause", "coref_file", "coref_answer"
CLUSTERS_TYPE = """array<struct<
    mentions: array<struct<text: string, start: int, end: int, score: double, span: array<int>,
                           kind: string, sentence: int, antecedent: int>>,
    representative: int, name: string>>"""

# Only these reach coref, because others, such as --out, would change what its pipes carry.
VALUE_OPTIONS = "model encoder threads threshold refine-margin refine-size refine-function".split()
FLAG_OPTIONS = ["refine", "markdown"]

BATCH_LIMITS = {"maxRecordsPerBatch": "1024", "maxBytesPerBatch": "16m"}
MAX_LINE_BYTES = 256 << 20
BLANK_LINE = r"(?U)\A\uFEFF*+\s*+\z"
OBJECT_START = re.compile(rb"(?:\xef\xbb\xbf)*[ \t\r]*\{")
LINE_ERROR = re.compile(r"error: <stdin>:(\d+): (.*)")


class Answer(NamedTuple):
    """A record's result as JSON, or why it has none."""

    result: str | None = None
    cause: str | None = None


class CorefFailed(Exception):
    """A failure that is no record's fault."""


class Coref:
    """A running `coref resolve`, which answers each line with a result or with an error."""

    def __init__(self, command: Sequence[str]) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)
        assert self.process.stdin and self.process.stdout and self.process.stderr
        self.stdin, self.stdout = self.process.stdin, self.process.stdout
        self.lines_sent = 0
        self.has_refused_a_line = False
        self.has_failed = False
        self.last_messages: deque[str] = deque(maxlen=20)
        self.open_pipes = {self.process.stdout, self.process.stderr}
        self.received: SimpleQueue[tuple[IO[bytes], bytes | None]] = SimpleQueue()
        # Both pipes are always being drained, so a write to coref cannot wait for ever.
        for output in self.open_pipes:
            Thread(target=self._drain, args=[output], daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if failure is None:
                self._wait()
                # Bad records and a missing model both exit with 1; only the messages differ.
                if self.has_failed or self.process.returncode != int(self.has_refused_a_line):
                    self._fail()
        finally:
            self.process.kill()
            self.process.wait()
            with suppress(BrokenPipeError):
                self.stdin.close()

    def resolve(self, lines: Sequence[bytes]) -> list[Answer]:
        """An answer for each line, in order."""
        refusals = [refusal(line) for line in lines]
        sendable = [line for line, cause in zip(lines, refusals, strict=True) if not cause]
        answers = self._exchange(sendable)
        return [Answer(cause=cause) if cause else next(answers) for cause in refusals]

    def _exchange(self, lines: Sequence[bytes]) -> Iterator[Answer]:
        # If coref has died, its messages say why, and they are read below.
        with suppress(BrokenPipeError):
            self.stdin.writelines(line + b"\n" for line in lines)
            self.stdin.flush()
        numbered = list(enumerate(lines, self.lines_sent + 1))
        self.lines_sent += len(lines)

        # Results have no line number, so they are matched only once every error is in.
        results: deque[str] = deque()
        causes: dict[int, str] = {}
        while len(results) + len(causes) < len(lines):
            if self.stdout not in self.open_pipes:
                self._fail()
            self._receive(results, causes)
        return (
            Answer(cause=causes[number])
            if number in causes
            else Answer(result=without_invented_id(results.popleft(), line, number))
            for number, line in numbered
        )

    def _drain(self, output: IO[bytes]) -> None:
        try:
            with output:
                for line in output:
                    self.received.put((output, line))
        finally:
            self.received.put((output, None))

    def _receive(self, results: deque[str], causes: dict[int, str]) -> None:
        output, line = self.received.get()
        if line is None:
            self.open_pipes.remove(output)
        elif output is self.stdout:
            # A crash can cut a result short.
            if line.endswith(b"\n"):
                results.append(line[:-1].decode())
        elif error := LINE_ERROR.match(message := line.decode(errors="replace").rstrip()):
            causes[int(error[1])] = error[2]
            self.has_refused_a_line = True
        else:
            self.has_failed |= message.startswith("error:")
            self.last_messages.append(message)
            print(f"coref: {message}", file=sys.stderr)

    def _wait(self) -> None:
        with suppress(BrokenPipeError):
            self.stdin.close()
        while self.open_pipes:
            self._receive(deque(), {})
        self.process.wait()

    def _fail(self) -> NoReturn:
        self._wait()
        summary = f"coref failed, with exit code {self.process.returncode}"
        raise CorefFailed("\n".join([summary, *self.last_messages]))


def refusal(line: bytes) -> str | None:
    """Why a line must not be sent: coref might skip it, unzip it or stop reading at it."""
    if len(line) >= MAX_LINE_BYTES:
        return f"the line is larger than the limit of {MAX_LINE_BYTES >> 20} MiB"
    if not OBJECT_START.match(line):
        return "the line is not one JSON object: it does not start with `{`"
    return None


def without_invented_id(result: str, line: bytes, number: int) -> str:
    """coref names a line that has no id by its number, which depends on the partitioning."""
    invented = f'"-:{number}"'
    if result.startswith(f'{{"id":{invented}') and invented.encode() not in line:
        return result.replace(invented, "null", 1)
    return result


def clusters_of_texts(coref: Coref, texts: Sequence[bytes | None]) -> list[Answer]:
    def request(text: bytes) -> bytes:
        # Bytes that are not UTF-8 go through unchanged, for coref to refuse.
        record = {"text": text.decode(errors="surrogateescape")}
        return json.dumps(record, ensure_ascii=False).encode(errors="surrogateescape")

    answers = (
        Answer(json.dumps(json.loads(answer.result)["clusters"])) if answer.result else answer
        for answer in coref.resolve([request(text) for text in texts if text is not None])
    )
    return [Answer(cause="the text is null") if text is None else next(answers) for text in texts]


def answer_column(
    values: Column, command: Sequence[str], resolve: Callable[[Coref, list[Any]], list[Answer]]
) -> Column:
    """Only `values` go to Python. Other columns stay in the JVM, so no conversion alters them."""

    def resolve_partition(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
        answer_type = pa.struct([(field, pa.string()) for field in Answer._fields])
        with Coref(command) as coref:
            for batch in batches:
                yield pa.array(resolve(coref, batch.to_pylist()), answer_type)

    # PySpark's type stubs lack this function.
    arrow_udf = sql.arrow_udf  # type: ignore[attr-defined, unused-ignore]
    function = arrow_udf(resolve_partition, "result string, cause string")
    # Spark may call a deterministic function once for each use of its value.
    answers: Column = function.asNondeterministic()(values.cast("binary"))
    return answers


def status_column() -> Column:
    return sql.when(sql.col(ANSWER).cause.isNull(), "resolved").otherwise("bad").alias(STATUS)


def with_file(records: DataFrame, partitions: int | None) -> DataFrame:
    records = records.withColumn(FILE, sql.col("_metadata.file_path"))
    return records.repartition(partitions) if partitions else records


def resolve_jsonlines(spark: SparkSession, args: argparse.Namespace) -> DataFrame:
    # Spark's JSON reader would respell values, and by default a lone CR would end a line.
    lines = spark.read.text(args.input, lineSep="\n")
    value, answer = sql.col("value"), sql.col(ANSWER)
    lines = with_file(lines.where(~value.rlike(BLANK_LINE)), args.partitions)
    bad_record = sql.struct(
        sql.col(FILE).alias("file"),
        answer.cause.alias("cause"),
        sql.make_valid_utf8(value).alias("line"),
        sql.when(~sql.is_valid_utf8(value), value.cast("binary")).alias("line_base64"),
    )
    lines = lines.withColumn(
        ANSWER, answer_column(value, coref_command(spark, args), Coref.resolve)
    )
    return lines.select(sql.coalesce(answer.result, sql.to_json(bad_record)), status_column())


def resolve_parquet(spark: SparkSession, args: argparse.Namespace) -> DataFrame:
    # Without merging, a column that only some files have could be dropped.
    rows = spark.read.parquet(args.input, mergeSchema=True)
    if dict(rows.dtypes).get(args.text_column) not in ("string", "binary"):
        raise SystemExit(f"error: {args.input} has no string column `{args.text_column}`")
    text, answer = sql.col("`" + args.text_column.replace("`", "``") + "`"), sql.col(ANSWER)
    rows = with_file(rows, args.partitions)
    rows = rows.withColumn(
        ANSWER, answer_column(text, coref_command(spark, args), clusters_of_texts)
    )
    added = {
        "clusters": sql.from_json(answer.result, CLUSTERS_TYPE, {"mode": "FAILFAST"}),
        CAUSE: answer.cause,
        FILE: sql.when(answer.cause.isNotNull(), sql.col(FILE)),
        STATUS: status_column(),
    }
    return rows.withColumns(added).drop(ANSWER)


def coref_command(spark: SparkSession, args: argparse.Namespace) -> list[str]:
    # coref's own default would give every task all of the machine's cores.
    given = vars(args) | {"threads": args.threads or spark.conf.get("spark.task.cpus", "1")}
    command = [args.coref, "resolve", "--from", "jsonlines", "--to", "json"]
    command += [f"--{name}={given[name]}" for name in VALUE_OPTIONS if given[name] is not None]
    return command + [f"--{name}" for name in FLAG_OPTIONS if given[name]]


def run(spark: SparkSession, args: argparse.Namespace) -> dict[str, int]:
    """Writes the output, and counts the records that are `resolved` and `bad`."""
    for name, limit in BATCH_LIMITS.items():
        spark.conf.set(f"spark.sql.execution.arrow.{name}", limit)
    is_parquet = args.format == "parquet"
    records = resolve_parquet(spark, args) if is_parquet else resolve_jsonlines(spark, args)
    counts = Observation()
    tallies = [sql.count_if(sql.col(STATUS) == name).alias(name) for name in ("resolved", "bad")]
    # One write commits results and bad records together, and resolves each record once.
    writer = records.observe(counts, *tallies).write.partitionBy(STATUS)
    # Spark's overwrite mode would delete an input that lies inside the output.
    writer.save(args.output, "parquet" if is_parquet else "text", mode="errorifexists")
    return dict(counts.get)


def parse_arguments(arguments: Sequence[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("input", help="a file, a folder or a glob")
    parser.add_argument("output", help="a new folder, written in the input's format")
    parser.add_argument("--format", choices=["jsonlines", "parquet"], default="jsonlines")
    parser.add_argument("--text-column", default="text", metavar="NAME", help="of Parquet input")
    parser.add_argument("--partitions", type=int, metavar="N", help="shuffle the input into N")
    parser.add_argument("--coref", default="coref", metavar="PATH", help="the executors' binary")
    passed_on = parser.add_argument_group("options of `coref resolve`")
    for name in VALUE_OPTIONS:
        passed_on.add_argument(f"--{name}", dest=name, metavar="VALUE")
    for name in FLAG_OPTIONS:
        passed_on.add_argument(f"--{name}", action="store_true")
    return parser.parse_args(arguments)


def main() -> None:
    args = parse_arguments()
    with SparkSession.builder.appName("coref").getOrCreate() as spark:
        print(json.dumps(run(spark, args)))


if __name__ == "__main__":
    main()
