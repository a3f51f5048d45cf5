"""Python's values in the JSON forms that the native module reads."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

StrPath = str | os.PathLike[str]
Record = Mapping[str, Any]
"""What the command reads as one line of JSON."""
Turn = Record | tuple[str | None, str]
GivenMention = Record | Iterable[int]


def dumps(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False, default=_plain)


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    # NumPy's numbers and arrays.
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Iterable) and not isinstance(value, bytes | bytearray):
        return list(value)
    raise TypeError(f"coref cannot read a value of the type {type(value).__name__}")


def line(document: str | Record, **keys: object) -> bytes:
    """The document as a line of JSON, with these other keys."""
    if isinstance(document, str):
        document = {"text": document}
    elif not isinstance(document, Mapping):
        raise TypeError(f"a document is a str or a dict, not {type(document).__name__}")
    try:
        return dumps({**document, **keys}).encode()
    except UnicodeEncodeError as error:
        surrogate = ascii(error.object[error.start])
        raise ValueError(f"the text has the lone surrogate {surrogate}") from None


def turn(given: Turn) -> Record:
    if isinstance(given, Mapping):
        return given
    if not isinstance(given, tuple | list) or len(given) != 2:
        raise TypeError("a turn is a dict or a pair (speaker, text)")
    return {"speaker": given[0], "text": given[1]}


def model_name(model: StrPath) -> str:
    """A path is always a folder, even if it is called `small`."""
    return model if isinstance(model, str) else os.path.abspath(model)


def rewriting(threshold: float | None, nominals: bool) -> str:
    if threshold is not None and not 0 <= threshold <= 1:
        raise ValueError(f"the threshold is {threshold}, but must be from 0 to 1")
    return dumps({"threshold": threshold, "nominals": bool(nominals)})


def require_many(values: object, name: str) -> None:
    """A string or a dict can be iterated too, which would quietly give nonsense."""
    if isinstance(values, str | bytes | Mapping):
        raise TypeError(f"`{name}` must be a list, not one {type(values).__name__}")
