"""The spaCy component, which `nlp.add_pipe("coref")` finds by its entry point."""

import shutil
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby, islice
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup, Token

from . import _native
from ._encoding import StrPath
from ._resolver import Resolver
from ._results import Resolution

__all__ = ["CorefComponent", "make_component"]

_BUILT_IN = ("small", "base")
_SAVED_MODEL = "model"

if not Doc.has_extension("resolved_text"):
    Doc.set_extension("resolved_text", default=None)


class CorefComponent:
    """Fills `doc.spans["coref_clusters_1"]` and so on, and `doc._.resolved_text`.

    Each group's `attrs` have its entity's `name`, `type` and `aliases`, and its spans' `scores`.
    It reads spaCy's tokens, and its sentences if the pipeline has set them.
    """

    def __init__(
        self, model: str, options: dict[str, Any], rewriting: dict[str, Any], prefix: str
    ) -> None:
        self._model, self._options, self._rewriting = model, options, rewriting
        self._prefix = prefix + "_"

    @cached_property
    def resolver(self) -> Resolver:
        """It is made on first use, since `from_disk` may yet move the model."""
        return Resolver(self._model, **self._options)

    def __call__(self, doc: Doc) -> Doc:
        return self._annotate(doc, self.resolver.resolve(_record(doc)))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        """Resolves each batch of documents in parallel."""
        stream = iter(docs)
        while batch := list(islice(stream, batch_size)):
            yield from map(self._annotate, batch, self.resolver.resolve_batch(map(_record, batch)))

    def to_disk(self, path: StrPath, *, exclude: Iterable[str] = ()) -> None:
        """Copies a model folder into the pipeline's. A built-in model needs only its name."""
        saved = Path(path, _SAVED_MODEL)
        if saved.resolve() == Path(self._model).resolve():
            return
        if saved.exists():
            shutil.rmtree(saved)
        if self._model not in _BUILT_IN:
            shutil.copytree(self._model, saved, ignore=shutil.ignore_patterns("checkpoint*", ".*"))

    def from_disk(self, path: StrPath, *, exclude: Iterable[str] = ()) -> "CorefComponent":
        """Takes the model folder that `to_disk` copied, if there is one."""
        if (saved := Path(path, _SAVED_MODEL)).is_dir():
            self._model = str(saved.resolve())
            self.__dict__.pop("resolver", None)
        return self

    def _annotate(self, doc: Doc, found: Resolution) -> Doc:
        for key in [key for key in doc.spans if key.startswith(self._prefix)]:
            if key.removeprefix(self._prefix).isdigit():
                del doc.spans[key]
        places = [token.i for token in _words(doc)]
        for number, cluster in enumerate(found.clusters, 1):
            key, mentions = f"{self._prefix}{number}", cluster.mentions
            spans = [doc[places[m.span[0]] : places[m.span[1]] + 1] for m in mentions]
            attrs = {
                "name": cluster.name,
                "type": cluster.type,
                "aliases": cluster.aliases,
                "scores": [mention.score for mention in mentions],
            }
            doc.spans[key] = SpanGroup(doc, name=key, attrs=attrs, spans=spans)
        doc._.resolved_text = found.rewrite(**self._rewriting).text
        return doc


def _words(doc: Doc) -> list[Token]:
    return [token for token in doc if not token.is_space]


def _record(doc: Doc) -> dict[str, Any]:
    text = doc.text
    if doc.has_annotation("SENT_START"):
        starts = [sentence.start_char for sentence in doc.sents]
    else:
        starts = _native.sentence_starts(text)
    sentences = groupby(_words(doc), lambda token: bisect_right(starts, token.idx))
    return {"text": text, "sentences": [[token.text for token in s] for _, s in sentences]}


@Language.factory(
    "coref",
    assigns=["doc.spans", "doc._.resolved_text"],
    default_config={
        "model": "small",
        "encoder": None,
        "threads": None,
        "threshold": 0.0,
        "singletons": False,
        "rewrite_threshold": None,
        "rewrite_nominals": False,
        "spans_prefix": "coref_clusters",
    },
)
def make_component(
    nlp: Language,
    name: str,
    model: str,
    encoder: str | None,
    threads: int | None,
    threshold: float,
    singletons: bool,
    rewrite_threshold: float | None,
    rewrite_nominals: bool,
    spans_prefix: str,
) -> CorefComponent:
    """Its settings are those of `Resolver` and of `Resolution.rewrite`."""
    options = dict(encoder=encoder, threads=threads, threshold=threshold, singletons=singletons)
    rewriting = dict(threshold=rewrite_threshold, nominals=rewrite_nominals)
    return CorefComponent(model, options, rewriting, spans_prefix)
