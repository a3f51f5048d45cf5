"""Prints the opening prose of Wikipedia articles as JSON lines, for a teacher model to label."""

import argparse
import bz2
import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

import mwparserfromhell

NOT_PROSE = re.compile(
    r"<ref[^>]*/>|<(ref|math|gallery|timeline)\b.*?</\1>|^\{\|.*?^\|\}", re.DOTALL | re.MULTILINE
)
EMPTY_BRACKETS = re.compile(r" \([\s,;]*\)|(?<=\()[\s,;]+")
LEAST_WORDS = 200


def pages(dump: Path) -> Iterator[tuple[str, str]]:
    """The title and wikitext of each page that is no redirect."""
    with bz2.open(dump) as stream:
        for _, page in ElementTree.iterparse(stream):
            if page.tag.endswith("}page"):
                if page.find("{*}redirect") is None and page.findtext("{*}ns") == "0":
                    yield page.findtext("{*}title", ""), page.findtext(".//{*}text", "")
                page.clear()


def paragraphs(wikitext: str) -> Iterator[str]:
    """The lines that are whole sentences, without their markup."""
    for line in strip_blocks(wikitext).splitlines():
        if not line.startswith(("*", "#", ":", ";", "|", "!", " ")):
            prose = EMPTY_BRACKETS.sub("", mwparserfromhell.parse(line).strip_code())
            if prose.rstrip().endswith((".", '."')):
                yield " ".join(prose.split())


def strip_blocks(wikitext: str) -> str:
    """The wikitext without the templates and pictures that may span lines."""
    nodes = mwparserfromhell.parse(NOT_PROSE.sub("", wikitext)).nodes
    blocks = ("{{", "<!--", "[[File:", "[[Image:", "[[Category:")
    return "".join(text for text in map(str, nodes) if not text.startswith(blocks))


def articles(dump: Path, words: int) -> Iterator[dict[str, str]]:
    """Each article that is long enough, cut after the paragraph that reaches `words`."""
    for title, wikitext in pages(dump):
        kept, count = [], 0
        # Prose is rarely under a tenth of the wikitext, and parsing the rest would be slow.
        for paragraph in paragraphs(wikitext[: 60 * words]):
            kept.append(paragraph)
            count += len(paragraph.split())
            if count >= words:
                break
        if count >= LEAST_WORDS:
            yield {"id": title, "text": "\n\n".join(kept)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump", type=Path, help="a pages-articles dump, as .xml.bz2")
    parser.add_argument("--articles", type=int, default=130, help="how many to print")
    parser.add_argument("--words", type=int, default=1300, help="about the most in each")
    args = parser.parse_args()
    for article in islice(articles(args.dump, args.words), args.articles):
        print(json.dumps(article))


if __name__ == "__main__":
    main()
