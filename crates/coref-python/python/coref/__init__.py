"""Coreference resolution for English: raw text in, clusters of mentions out.

>>> import coref
>>> found = coref.Resolver().resolve("Mira sold her bike.")
>>> [mention.text for mention in found.clusters[0].mentions]
['Mira', 'her']
>>> found.rewrite().text
"Mira sold Mira's bike."

Bad input and bad settings raise `ValueError`, and a file or model that cannot be read `OSError`.
"""

from ._conversation import Conversation
from ._corpora import fine_tune, read_corpus, score
from ._native import VERSION as _VERSION
from ._resolver import BatchError, Resolver
from ._results import Cluster, Edit, Mention, Resolution, Rewritten

__version__: str = _VERSION

__all__ = [
    "BatchError",
    "Cluster",
    "Conversation",
    "Edit",
    "Mention",
    "Resolution",
    "Resolver",
    "Rewritten",
    "fine_tune",
    "read_corpus",
    "score",
]
