"""Times `coref resolve` by threads and by length, and reports its peak memory."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path


def measure(name: str, command: list[str], words: int) -> None:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        raise SystemExit(f"{name}: coref failed")
    print(f"{name}: {seconds:.2f} s, {words / seconds:.0f} words/s, {usage.ru_maxrss >> 10} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="plain text files")
    parser.add_argument("--binary", default="target/release/coref")
    args = parser.parse_args()
    pieces = "\n\n".join(file.read_text(encoding="utf-8") for file in args.files).split(" ")

    def run(name: str, files: list[Path], words: int, threads: int = 2) -> None:
        options = ["--to", "json", "--threads", str(threads)]
        measure(name, [args.binary, "resolve", *options, *map(str, files)], words)

    for threads in (1, 2):
        run(f"batch, threads {threads}", args.files, len(pieces), threads)
    with tempfile.TemporaryDirectory() as folder:
        text, lines = Path(folder, "one.txt"), Path(folder, "many.jsonl")
        for words, threads in ((8, 2), (20_000, 2), (200_000, 2), (200_000, 1)):
            text.write_text(" ".join(islice(cycle(pieces), words)), encoding="utf-8")
            run(f"one document of {words} words, threads {threads}", [text], words, threads)
        for documents in (10_000, 100_000):
            source = cycle(pieces)
            with lines.open("w", encoding="utf-8") as out:
                for _ in range(documents):
                    print(json.dumps({"text": " ".join(islice(source, 8))}), file=out)
            run(f"{documents} documents of 8 words", [lines], 8 * documents)


if __name__ == "__main__":
    main()
