"""Picks the raw passages that a teacher labels, and prints them as JSON lines.

Usage: passages.py DATA WORDS, where DATA holds `text` and `labelled`. It gives about WORDS words,
up to three million.
"""

import json
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

# The weight of each file of `text`.
SHARES = {
    "wikipedia": 760,
    "wikinews": 300,
    "stories": 260,
    "tales": 130,
    "simple-wikipedia": 130,
    "blog": 100,
    "textbook": 90,
    "children": 70,
    "dialogues": 60,
    "meetings": 60,
    "health": 50,
    "peps": 40,
}
LENGTHS = [150, 300, 300, 600, 600, 1200]
LEAST_WORDS = 40
# Sources with so few documents that one must give several passages.
LONG = {"stories", "tales", "textbook", "meetings"}


def held_out(labelled: Path) -> set[str]:
    """The sources of the dev and test passages, whose ids end in a paragraph's number."""
    files = [*labelled.glob("dev/*.brackets"), *labelled.glob("test/*.brackets")]
    text = "\n".join(file.read_text(encoding="utf-8") for file in files)
    return set(re.findall(r"^=== (.*)-\d+$", text, re.MULTILINE))


def passages(document: dict[str, Any], rng: random.Random) -> Iterator[tuple[int, dict[str, Any]]]:
    """Runs of whole paragraphs or turns, each with its number of words."""
    is_dialogue = "turns" in document
    parts = document["turns"] if is_dialogue else document["text"].split("\n")
    start, words, goal = 0, 0, rng.choice(LENGTHS)
    for end, part in enumerate(parts, 1):
        words += len((part["text"] if is_dialogue else part).split())
        if words >= goal or end == len(parts):
            run = parts[start:end]
            body = {"turns": run} if is_dialogue else {"text": "\n".join(run)}
            if words >= LEAST_WORDS:
                yield words, {"id": f"{document['id']}-{start}", **body}
            start, words, goal = end, 0, rng.choice(LENGTHS)


def main(data: Path, wanted: int) -> None:
    rng, skipped, chosen = random.Random(1), held_out(data / "labelled"), []
    for name, share in SHARES.items():
        with (data / "text" / f"{name}.jsonl").open(encoding="utf-8") as lines:
            documents = [json.loads(line) for line in lines]
        found = []
        for document in documents:
            if document["id"] not in skipped:
                found += list(passages(document, rng))[: None if name in LONG else 1]
        rng.shuffle(found)
        left = wanted * share // sum(SHARES.values())
        while found and left > 0:
            words, passage = found.pop()
            chosen.append(passage)
            left -= words
    rng.shuffle(chosen)
    for passage in chosen:
        print(json.dumps(passage))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
