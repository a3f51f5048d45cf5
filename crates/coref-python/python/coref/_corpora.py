"""Reading corpora, scoring and fine-tuning."""

import json
import os
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from . import _encoding, _native
from ._encoding import Record, StrPath
from ._results import Resolution

Documents = StrPath | Iterable[Record | Resolution]


def read_corpus(
    path: StrPath,
    *,
    format: Literal["text", "jsonlines", "conll", "conllu", "brackets", "mmax"] | None = None,
    split: Literal["train", "dev", "test"] | None = None,
) -> Iterator[dict[str, Any]]:
    """Yields the documents of a file or folder, as `coref convert --to jsonlines` has them.

    A labelled one has `doc_key`, `sentences` and `clusters`, and raw text only `text`. `resolve`,
    `resolve_batch` and `score` take them as they are. The format's default follows the extension.
    """
    return map(json.loads, _native.CorpusReader(os.fspath(path), format, split))


def score(key: Documents, response: Documents, *, singletons: bool = True) -> dict[str, Any]:
    """Scores a response against the right clusters, as `coref score --json` does.

    Each side is a path, or a list of results or of dicts as `read_corpus` gives them. Documents
    pair up by id, and those without one by their place. `["conll"]` is the usual figure, as a
    fraction. Without `singletons`, clusters of one mention are taken out of both sides.
    """
    scores: dict[str, Any] = json.loads(_native.score(_lines(key), _lines(response), singletons))
    return scores


def _lines(documents: Documents) -> list[bytes]:
    if isinstance(documents, str | os.PathLike):
        return list(_native.CorpusReader(os.fspath(documents), None, None))
    _encoding.require_many(documents, "documents")
    return [
        each._native.to_jsonlines() if isinstance(each, Resolution) else _encoding.line(each)
        for each in documents
    ]


def fine_tune(
    train: StrPath | Iterable[StrPath],
    out: StrPath,
    *,
    model: StrPath = "small",
    dev: StrPath | Iterable[StrPath] = (),
    partial: bool = False,
    epochs: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    force: bool = False,
) -> dict[str, Any]:
    """Adapts a model to labelled files, as `coref train --init` does, for `Resolver(out)`.

    A run that was stopped resumes in `out`, unless `force` starts it afresh.

    Args:
        train: Labelled files or folders.
        out: The model folder to write.
        model: The model to start from.
        dev: The documents to choose the model on. By default, some of `train` are held out.
        partial: Whether the files mark only some mentions, so that the rest teach nothing.

    Returns:
        `dev`, the kept model's scores as `score` gives them; its `best_step`; and the `history`
        of evaluations, of which the first is of the model before training.
    """
    options = {
        "train": _paths(train),
        "dev": _paths(dev),
        "partial": partial,
        "out": out,
        "model": _encoding.model_name(model),
        "epochs": epochs,
        "seed": seed,
        "threads": threads or 0,
        "force": bool(force),
    }
    report: dict[str, Any] = json.loads(_native.fine_tune(_encoding.dumps(options)))
    return report


def _paths(paths: StrPath | Iterable[StrPath]) -> list[str]:
    if isinstance(paths, str | os.PathLike):
        paths = [paths]
    return [os.fspath(path) for path in paths]
