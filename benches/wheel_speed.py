"""Times the installed Python package: to its first result, and on a batch beside the command."""

import argparse
import subprocess
import sys
import time
from pathlib import Path

FIRST = "import coref; coref.Resolver().resolve('Mira sold her bike.').clusters"
BATCH = """
import coref, pathlib, sys
texts = [pathlib.Path(name).read_text(encoding='utf-8') for name in sys.argv[1:]]
[found.clusters for found in coref.Resolver().resolve_batch(texts)]
"""


def least_seconds(command: list[str]) -> float:
    """Of five runs of the whole process."""

    def run() -> float:
        start = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - start

    return min(run() for _ in range(5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="plain text files")
    parser.add_argument("--binary", default="target/release/coref")
    args = parser.parse_args()
    files = list(map(str, args.files))
    print(f"start to the first result: {least_seconds([sys.executable, '-c', FIRST]):.2f} s")
    ours = least_seconds([sys.executable, "-c", BATCH, *files])
    command = least_seconds([args.binary, "resolve", "--to", "json", *files])
    print(f"a batch: {ours:.2f} s, at {command / ours:.0%} of the command's speed")


if __name__ == "__main__":
    main()
