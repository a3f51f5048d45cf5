"""Cuts a folder of Markdown into chunks that stand alone, each traced back to its source.

python examples/chunk_markdown.py FOLDER > chunks.jsonl
"""

import argparse
import json
import re
from collections.abc import Iterator
from pathlib import Path

import coref

# Blank lines end a chunk, except inside a fenced block of code.
BLOCK = re.compile(r"(?:^(`{3,}|~{3,})(?s:.*?)^\1.*\n?|^.*\S.*\n?)+", re.MULTILINE)


def chunks(found: coref.Resolution) -> Iterator[dict[str, object]]:
    rewritten = found.rewrite()
    for block in BLOCK.finditer(rewritten.text):
        text = block[0].rstrip()
        start, end = rewritten.to_original(block.start(), block.start() + len(text))
        yield {"file": found.id, "start": start, "end": end, "text": text}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    files = sorted(parser.parse_args().folder.rglob("*.md"))
    # Bytes are decoded as they are, so that offsets hold in files with CRLF too.
    documents = [{"id": str(file), "text": file.read_bytes().decode()} for file in files]
    for found in coref.Resolver().resolve_batch(documents, markdown=True):
        for chunk in chunks(found):
            print(json.dumps(chunk))


if __name__ == "__main__":
    main()
