import copy
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from . import _encoding, _native
from ._conversation import Conversation
from ._encoding import GivenMention, Record, StrPath, Turn
from ._results import Resolution


class BatchError(ValueError):
    """Some documents of a batch were bad. The others' results are not lost."""

    results: list[Resolution | None]
    """A result for each document, or `None` for a bad one."""
    errors: dict[int, Exception]
    """Each bad document's error, by its index."""

    def __init__(self, results: list[Resolution | None], errors: dict[int, Exception]) -> None:
        index, error = next(iter(errors.items()))
        cause = str(error).removeprefix(f"document {index}: ")
        others = f" (and {len(errors) - 1} more)" if len(errors) > 1 else ""
        super().__init__(f"document {index}: {cause}{others}")
        self.results, self.errors = results, errors

    def __reduce__(self) -> tuple[Any, ...]:
        return BatchError, (self.results, self.errors)


class Resolver:
    """Finds the mentions in a text that refer to the same thing.

    Make one and share it: between threads, across a fork, or by pickling, which loads the model
    again. It releases the GIL while it works, and stops on Ctrl-C.

    Args:
        model: `"small"`, which is built in; `"base"`, which fetches RoBERTa on first use; or a
            folder that training wrote.
        threads: The default is one for each core. Results do not depend on it.
        threshold: Drops links that are less likely.
        singletons: Also gives the entities that are mentioned once.
        encoder: A local copy of the model's pretrained encoder.
        device: `"cpu"`, or `"cuda"` in a build with that feature.
        refine: Checks each small cluster, and drops the mention that fits it worst. A dict sets
            any of `margin`, `max_size` and `aggregate`.
    """

    def __init__(
        self,
        model: StrPath = "small",
        *,
        threads: int | None = None,
        threshold: float = 0.0,
        singletons: bool = False,
        encoder: StrPath | None = None,
        device: str = "cpu",
        refine: bool | Record = False,
    ) -> None:
        if threads is not None and threads < 1:
            raise ValueError(f"threads is {threads}, but must be 1 or more")
        self.__setstate__(
            {
                "model": _encoding.model_name(model),
                "threads": threads or 0,
                "threshold": threshold,
                "singletons": bool(singletons),
                "encoder": encoder,
                "device": device,
                "refinement": dict(refine)
                if isinstance(refine, Mapping)
                else {}
                if refine
                else None,
            }
        )

    def with_options(
        self, *, threshold: float | None = None, singletons: bool | None = None
    ) -> "Resolver":
        """A resolver with other options that shares this one's model and threads."""
        changes: dict[str, Any] = {"threshold": threshold, "singletons": singletons}
        options = self._options | {key: new for key, new in changes.items() if new is not None}
        changed = copy.copy(self)
        changed._options = options
        changed._native = self._native.with_decoding(options["threshold"], options["singletons"])
        return changed

    def resolve(
        self,
        text: str | Record,
        *,
        markdown: bool = False,
        transcript: bool = False,
        mentions: Iterable[GivenMention] | None = None,
        entities: Iterable[Record] | None = None,
    ) -> Resolution:
        """Resolves one document.

        Args:
            text: Raw text, or a dict with `text`, `turns`, `messages` or `sentences`, as the
                command reads a line of JSON.
            markdown: Code, link targets and markup hold no mentions.
            transcript: The text is a dialogue, in lines of `Name: words`.
            mentions: Your own, as `(start, end)`. Each comes back exactly so, in some cluster.
                In a list of turns, each is `{"start", "end", "turn"}`.
            entities: Those that you know, as `{"name", "aliases", "gender"}`. Each is kept
                together, and apart from the others.
        """
        has_given = mentions is not None or entities is not None
        # Both keys are set, so that a dict's own key of either name is not taken as given.
        given = {"mentions": mentions, "entities": entities} if has_given else {}
        options = _input_options(markdown, transcript, has_given)
        return Resolution(self._native.resolve(_encoding.line(text, **given), options))

    def resolve_turns(
        self,
        turns: Iterable[Turn],
        *,
        markdown: bool = False,
        mentions: Iterable[GivenMention] | None = None,
        entities: Iterable[Record] | None = None,
    ) -> Resolution:
        """Resolves a dialogue. Mentions then have a `turn`, and offsets inside it.

        A turn is `(speaker, text)`, `{"speaker", "text"}` or `{"role", "content"}`.
        """
        _encoding.require_many(turns, "turns")
        record = {"turns": map(_encoding.turn, turns)}
        return self.resolve(record, markdown=markdown, mentions=mentions, entities=entities)

    def resolve_tokens(
        self,
        sentences: Iterable[Sequence[str]],
        *,
        speakers: Iterable[Sequence[str | None]] | None = None,
        mentions: Iterable[GivenMention] | None = None,
        entities: Iterable[Record] | None = None,
    ) -> Resolution:
        """Resolves your own tokens, a list for each sentence. `speakers` has the same shape.

        A mention's `span` counts the tokens, and its offsets count in them joined by spaces.
        """
        _encoding.require_many(sentences, "sentences")
        record = {"sentences": sentences, "speakers": speakers}
        return self.resolve(record, mentions=mentions, entities=entities)

    def resolve_batch(
        self,
        texts: Iterable[str | Record],
        *,
        markdown: bool = False,
        transcript: bool = False,
        given_mentions: bool = False,
    ) -> list[Resolution]:
        """Resolves documents in parallel, and gives their results in order.

        With `given_mentions`, each dict's `mentions` and `entities` are those of `resolve`.

        Raises:
            BatchError: If any document is bad. It holds the others' results.
        """
        _encoding.require_many(texts, "texts")
        lines: list[bytes] = []
        errors: dict[int, Exception] = {}
        for index, text in enumerate(texts):
            try:
                lines.append(_encoding.line(text))
            except (TypeError, ValueError) as error:
                lines.append(_encoding.line(""))
                errors[index] = error
        options = _input_options(markdown, transcript, given_mentions)
        results: list[Resolution | None] = []
        for index, outcome in enumerate(self._native.resolve_batch(lines, options)):
            if isinstance(outcome, Exception):
                errors[index] = outcome
                results.append(None)
            else:
                results.append(None if index in errors else Resolution(outcome))
        if errors:
            raise BatchError(results, dict(sorted(errors.items())))
        return [result for result in results if result is not None]

    def resolve_lines(
        self,
        lines: Iterable[bytes],
        *,
        to: Literal["json", "resolved"] = "json",
        markdown: bool = False,
        transcript: bool = False,
        given_mentions: bool = False,
        rewrite_threshold: float | None = None,
        rewrite_nominals: bool = False,
    ) -> list[str | Exception]:
        """For each line of JSON, the line that `coref resolve` writes, or why it has none.

        The line's own keys keep their order and spelling. One with no id gets `"id": null`.
        """
        _encoding.require_many(lines, "lines")
        if to not in ("json", "resolved"):
            raise ValueError(f"`to` is {to!r}, but must be 'json' or 'resolved'")
        rewriting = _encoding.rewriting(rewrite_threshold, rewrite_nominals)
        options = _input_options(markdown, transcript, given_mentions)
        return self._native.resolve_lines(
            list(lines), options, rewriting if to == "resolved" else "null"
        )

    def conversation(
        self,
        *,
        markdown: bool = False,
        entities: Iterable[Record] = (),
        threshold: float | None = None,
        nominals: bool = False,
    ) -> Conversation:
        """Starts a `Conversation`, which takes the same arguments."""
        return Conversation(
            self, markdown=markdown, entities=entities, threshold=threshold, nominals=nominals
        )

    def __getstate__(self) -> dict[str, Any]:
        return self._options

    def __setstate__(self, options: dict[str, Any]) -> None:
        self._options = options
        self._native = _native.Resolver(_encoding.dumps(options))

    def __copy__(self) -> "Resolver":
        # By default, a copy would load the model again.
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin

    def __repr__(self) -> str:
        names = {"refinement": "refine"}
        chosen = {key: value for key, value in self._options.items() if value or value == {}}
        shown = (f"{names.get(key, key)}={value!r}" for key, value in chosen.items())
        return f"Resolver({', '.join(shown)})"


def _input_options(markdown: bool, transcript: bool, given_mentions: bool) -> str:
    options = {"markdown": markdown, "transcript": transcript, "given_mentions": given_mentions}
    return _encoding.dumps({key: bool(value) for key, value in options.items()})
