"""Resolves a JSON Lines or Parquet data set on a Spark cluster, with the `coref` package."""

import argparse
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import Column, DataFrame, Observation, SparkSession
from pyspark.sql import functions as sql

import coref

STATUS, CAUSE, FILE, ANSWER = "coref_status", "coref_cause", "coref_file", "coref_answer"
# For each `--to`, the keys that become columns of Parquet output.
COLUMN_TYPES = {
    "json": {
        "clusters": """array<struct<
            mentions: array<struct<text: string, start: int, end: int, score: double,
                span: array<int>, kind: string, sentence: int, antecedent: int, turn: int>>,
            representative: int, name: string, type: string, aliases: array<string>>>"""
    },
    "resolved": {
        "resolved": "string",
        "edits": """array<struct<start: int, end: int, text: string, score: double,
            probability: double, turn: int>>""",
    },
}
LINE_OPTIONS = "to markdown transcript given_mentions rewrite_threshold rewrite_nominals".split()

BATCH_LIMITS = {"maxRecordsPerBatch": "1024", "maxBytesPerBatch": "16m"}
BLANK_LINE = r"(?U)\A\uFEFF*+\s*+\z"


class Answer(NamedTuple):
    """A record's result as JSON, or why it has none."""

    result: str | None = None
    cause: str | None = None


def answers_to_lines(
    resolver: coref.Resolver, lines: Sequence[bytes], options: dict[str, Any]
) -> list[Answer]:
    outcomes = resolver.resolve_lines(lines, **options)
    return [Answer(each) if isinstance(each, str) else Answer(cause=str(each)) for each in outcomes]


def answers_to_texts(
    resolver: coref.Resolver, texts: Sequence[bytes | None], options: dict[str, Any]
) -> list[Answer]:
    def line(text: bytes) -> bytes:
        # Bytes that are not UTF-8 go through unchanged, for coref to refuse.
        record = {"text": text.decode(errors="surrogateescape")}
        return json.dumps(record, ensure_ascii=False).encode(errors="surrogateescape")

    lines = [line(text) for text in texts if text is not None]
    answers = iter(answers_to_lines(resolver, lines, options))
    return [Answer(cause="the text is null") if text is None else next(answers) for text in texts]


def resolver_maker(spark: SparkSession, args: argparse.Namespace) -> Callable[[], coref.Resolver]:
    """Each task makes its own, so the driver needs no copy of the model."""
    refinement = {
        "margin": args.refine_margin,
        "max_size": args.refine_size,
        "aggregate": args.refine_function,
    }
    chosen = {key: value for key, value in refinement.items() if value is not None}
    return partial(
        coref.Resolver,
        args.model,
        encoder=args.encoder,
        # coref's own default would give every task all of the machine's cores.
        threads=args.threads or int(spark.conf.get("spark.task.cpus", "1") or 1),
        threshold=args.threshold,
        singletons=args.singletons,
        refine=chosen or args.refine,
    )


def answer_column(
    values: Column,
    spark: SparkSession,
    args: argparse.Namespace,
    answer: Callable[..., list[Answer]],
) -> Column:
    """Only `values` go to Python. Other columns stay in the JVM, so no conversion alters them."""
    make_resolver = resolver_maker(spark, args)
    options = {name: getattr(args, name) for name in LINE_OPTIONS}

    def resolve_partition(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
        answer_type = pa.struct([(field, pa.string()) for field in Answer._fields])
        resolver = make_resolver()
        for batch in batches:
            yield pa.array(answer(resolver, batch.to_pylist(), options), answer_type)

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
    lines = lines.withColumn(ANSWER, answer_column(value, spark, args, answers_to_lines))
    return lines.select(sql.coalesce(answer.result, sql.to_json(bad_record)), status_column())


def resolve_parquet(spark: SparkSession, args: argparse.Namespace) -> DataFrame:
    # Without merging, a column that only some files have could be dropped.
    rows = spark.read.parquet(args.input, mergeSchema=True)
    if dict(rows.dtypes).get(args.text_column) not in ("string", "binary"):
        raise SystemExit(f"error: {args.input} has no string column `{args.text_column}`")
    text, answer = sql.col("`" + args.text_column.replace("`", "``") + "`"), sql.col(ANSWER)
    rows = with_file(rows, args.partitions)
    rows = rows.withColumn(ANSWER, answer_column(text, spark, args, answers_to_texts))
    types = COLUMN_TYPES[args.to]
    schema = ", ".join(f"{key} {kind}" for key, kind in types.items())
    result = sql.from_json(answer.result, schema, {"mode": "FAILFAST"})
    added = {key: result[key] for key in types} | {
        CAUSE: answer.cause,
        FILE: sql.when(answer.cause.isNotNull(), sql.col(FILE)),
        STATUS: status_column(),
    }
    return rows.withColumns(added).drop(ANSWER)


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
    parser.add_argument("--coref", help=argparse.SUPPRESS)
    option = parser.add_argument_group("as for `coref resolve`").add_argument
    option("--to", choices=list(COLUMN_TYPES), default="json")
    option("--model", default="small", metavar="NAME|DIR")
    option("--encoder", metavar="DIR")
    option("--threads", type=int, metavar="N")
    option("--threshold", type=float, default=0.0, metavar="P")
    option("--rewrite-threshold", type=float, metavar="P")
    option("--refine-margin", type=float, metavar="SCORE")
    option("--refine-size", type=int, metavar="N")
    option("--refine-function", choices=["mean", "min"])
    for flag in "refine singletons markdown transcript given-mentions rewrite-nominals".split():
        option(f"--{flag}", action="store_true")
    args = parser.parse_args(arguments)
    if args.coref:
        print("warning: --coref is not used; executors need the coref package", file=sys.stderr)
    return args


def main() -> None:
    args = parse_arguments()
    with SparkSession.builder.appName("coref").getOrCreate() as spark:
        print(json.dumps(run(spark, args)))


if __name__ == "__main__":
    main()
