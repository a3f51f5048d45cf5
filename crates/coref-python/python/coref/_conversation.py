from collections.abc import Iterable
from typing import TYPE_CHECKING

from . import _encoding
from ._encoding import Record, Turn
from ._results import Rewritten

if TYPE_CHECKING:
    from ._resolver import Resolver


class Conversation:
    """Takes a dialogue one turn at a time, and gives each turn back rewritten to stand alone.

    A turn's cost does not grow with the history. It pickles, so a server can store it between
    turns. Its turns have an order, so give them from one thread at a time.

    Args:
        resolver: It may serve any number of conversations.
        markdown: The turns are Markdown.
        entities: Those that you know, as for `Resolver.resolve`.
        threshold: How likely a name must be to be right. The default is the model's own.
        nominals: Also replaces phrases such as "the painter".
    """

    def __init__(
        self,
        resolver: "Resolver",
        *,
        markdown: bool = False,
        entities: Iterable[Record] = (),
        threshold: float | None = None,
        nominals: bool = False,
    ) -> None:
        self._resolver = resolver
        rewriting = _encoding.rewriting(threshold, nominals)
        self._options = bool(markdown), _encoding.dumps(entities), rewriting
        self._history = "null"
        self._turns = 0

    def push(self, turn: str | Turn, *, speaker: str | None = None) -> Rewritten:
        """Adds a turn, and gives it with its pronouns replaced. Offsets count inside the turn.

        After an error or Ctrl-C, the conversation is as it was.

        Args:
            turn: What is said, or a turn in any form that `Resolver.resolve_turns` takes.
            speaker: Who says a turn that is only text.
        """
        if speaker is not None and not isinstance(turn, str):
            raise TypeError("`speaker` goes only with a turn that is a str")
        given = _encoding.turn((speaker, turn) if isinstance(turn, str) else turn)
        line, native = _encoding.line({"turns": [given]}), self._resolver._native
        self._history, resolved, alignment = native.converse(self._history, line, *self._options)
        self._turns += 1
        return Rewritten(resolved, alignment)

    def __repr__(self) -> str:
        return f"<Conversation, turns: {self._turns}>"
