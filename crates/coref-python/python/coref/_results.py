"""What resolving gives back."""

import html
import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from . import _encoding, _native

_SHOWN_CLUSTERS = 5
_SHOWN_MENTIONS = 6


def _abridged(items: list[str], total: int) -> str:
    return ", ".join(items + ([f"… {total - len(items)} more"] if total > len(items) else []))


@dataclass(frozen=True, slots=True)
class Mention:
    """A stretch of text that refers to an entity."""

    text: str
    start: int
    """With `end`, it slices the text as given; for a list of turns, the text of its turn."""
    end: int
    score: float
    """The probability that it belongs in its cluster."""
    kind: Literal["name", "nominal", "pronoun"] = field(repr=False)
    span: tuple[int, int] = field(repr=False)
    """Its first and last word, counted from 0 over the document."""
    sentence: int = field(repr=False)
    antecedent: int | None = field(repr=False)
    """The index in its cluster of the mention that it was linked to."""
    turn: int | None = field(default=None, repr=False)


@dataclass(frozen=True, slots=True, repr=False)
class Cluster:
    """The mentions of one entity, in text order."""

    name: str | None
    """What would replace its pronouns."""
    type: str | None
    """`person`, `place`, `organization` and so on, if the model predicts types."""
    aliases: list[str] = field(hash=False)
    """Its distinct proper names, commonest first."""
    mentions: list[Mention] = field(hash=False)
    representative: int
    """The index of the mention that gives the name."""

    def __repr__(self) -> str:
        shown = [repr(mention.text) for mention in self.mentions[:_SHOWN_MENTIONS]]
        return f"<Cluster {self.name!r}: {_abridged(shown, len(self.mentions))}>"


@dataclass(frozen=True, slots=True)
class Edit:
    """One replacement. `start` and `end` count in the input, as a mention's do."""

    start: int
    end: int
    text: str
    score: float
    """The lower of the scores of the mention and of the one that gave the name."""
    probability: float
    """The probability that the name is right here."""
    turn: int | None = None


class Rewritten:
    """A text with names in place of pronouns, and the way back to its original."""

    text: str
    """All that lies outside the edits is as it was. Turns are joined as in `Resolution.text`."""
    turns: list[str] | None
    """Each turn, rewritten, if the input had turns."""
    edits: list[Edit]
    """In text order. They never overlap."""

    def __init__(self, serialised: str, alignment: _native.Alignment) -> None:
        self._serialised, self._alignment = serialised, alignment
        keys = self.to_dict()
        self.text, self.turns = keys["resolved"], keys.get("resolved_turns")
        self.edits = [Edit(**edit) for edit in keys["edits"]]

    def to_original(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` comes from. A range that cuts an edit grows to take all of it."""
        return _inside(self._alignment.to_original(start, end), start, end)

    def to_rewritten(self, start: int, end: int) -> tuple[int, int]:
        """Where this range of the whole original text lies in `text`."""
        return _inside(self._alignment.to_rewritten(start, end), start, end)

    def to_dict(self) -> dict[str, Any]:
        """The keys that `coref resolve --to resolved` adds to a line of JSON."""
        keys: dict[str, Any] = json.loads(self._serialised)
        return keys

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rewritten) and self._serialised == other._serialised

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        shown = self.text if len(self.text) <= 200 else self.text[:200] + "…"
        return f"<Rewritten {shown!r}, edits: {len(self.edits)}>"


def _inside(mapped: tuple[int, int] | None, start: int, end: int) -> tuple[int, int]:
    if mapped is None:
        raise IndexError(f"{start}:{end} is backward, or lies outside the text")
    return mapped


class Resolution:
    """The clusters of one document. A notebook shows it as the viewer's page."""

    def __init__(self, native: _native.Resolution) -> None:
        self._native = native

    @cached_property
    def clusters(self) -> list[Cluster]:
        """The clusters, in the order of their first mentions."""

        def mention(keys: dict[str, Any]) -> Mention:
            keys["span"] = tuple(keys["span"])
            return Mention(**keys)

        return [
            Cluster(**keys | {"mentions": list(map(mention, keys["mentions"]))})
            for keys in self.to_dict()["clusters"]
        ]

    @cached_property
    def text(self) -> str:
        """The text as given. Turns are joined by blank lines, and tokens by spaces."""
        return self._native.text()

    @property
    def id(self) -> str | None:
        """The document's `id` or `doc_key`, as a string."""
        return self._native.id() or None

    def rewrite(self, *, threshold: float | None = None, nominals: bool = False) -> Rewritten:
        """Replaces pronouns with their entities' names.

        Args:
            threshold: How likely a name must be to be right. The default is the model's own.
            nominals: Also replaces phrases such as "the painter".
        """
        return Rewritten(*self._native.resolved(_encoding.rewriting(threshold, nominals)))

    def to_dict(self) -> dict[str, Any]:
        """`{"clusters": […]}`, as `coref resolve --to json` writes it."""
        keys: dict[str, Any] = json.loads(self._native.to_json())
        return keys

    def to_html(self) -> str:
        """One self-contained page that shows the clusters."""
        return self._native.to_html()

    def _repr_html_(self) -> str:
        # The frame keeps the page's style, script and ids away from the notebook's.
        page = html.escape(self.to_html())
        style = "width: 100%; height: 26em; border: 1px solid #8886; resize: vertical"
        attributes = f'title="Coreference" sandbox="allow-scripts" style="{style}"'
        return f'<iframe {attributes} srcdoc="{page}"></iframe>'

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Resolution) and self._native == other._native

    def __reduce__(self) -> tuple[type["Resolution"], tuple[_native.Resolution]]:
        return Resolution, (self._native,)

    def __repr__(self) -> str:
        shown = list(map(repr, self.clusters[:_SHOWN_CLUSTERS]))
        return f"<Resolution [{_abridged(shown, len(self.clusters))}]>"
