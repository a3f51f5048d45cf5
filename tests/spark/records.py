"""The tests' input, what a single process makes of it, and readers of the job's output."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
JOB = ROOT / "examples/spark_resolve.py"
RESOLVE = [sys.executable, "-m", "coref", "resolve", "--from", "jsonlines", "--threads", "1"]

TEXTS = [
    "Maria lost her keys. She found them later.",
    "Zoë 🚲 told Tom that she liked his bike.",
    "The bridge shook.\r\nIt was old, and its ropes were wet.",
    'Omar said "I am late" and he ran.',
    "Rain fell.",
    "",
]


def good_lines(count):
    records = ({"id": id, "text": TEXTS[id % len(TEXTS)]} for id in range(count))
    return [json.dumps(record, ensure_ascii=False).encode() for record in records]


def single_process(lines, *options, to="json"):
    command = [*RESOLVE, "--to", to, *options]
    done = subprocess.run(command, input=b"\n".join(lines), capture_output=True)
    assert done.stdout, done.stderr
    return done.stdout.splitlines()


def written_lines(output, status):
    files = (output / f"coref_status={status}").glob("part-*")
    return sorted(line for file in files for line in file.read_bytes().split(b"\n")[:-1])
