"""Reads the likelihood of given continuations from the logits, all in one batch."""

from collections.abc import Sequence

import numpy as np

from assertls_engine.llm.requests import OPTION_TOKENS, Choice
from assertls_engine.llm.worker.network import Logits
from assertls_engine.llm.worker.sequences import Path, Sequences, Tokens, shared_length
from assertls_engine.llm.worker.vocabulary import Vocabulary


def choose(requests: Sequence[Choice], vocabulary: Vocabulary, sequences: Sequences) -> list[list[float]]:
    spelled = [_spell(request, vocabulary) for request in requests]
    paths = [
        Path(np.concatenate([stem, ending[:-1]]), len(ending))
        for stem, endings in spelled
        for ending in endings
    ]
    rows = iter(sequences.logits(paths))
    shares = []
    for _, endings in spelled:
        scores = np.array([_likelihood(ending, next(rows), vocabulary) for ending in endings])
        shares.append(np.exp(scores - np.logaddexp.reduce(scores)).tolist())
    return shares


def _spell(request: Choice, vocabulary: Vocabulary) -> tuple[Tokens, list[Tokens]]:
    """The tokens that all options share, and the rest of each.

    Each option is tokenized together with the prefill, so no token boundary is forced between them.
    """
    prefill = request.prompt.prefill
    plain, *wholes = (
        np.array(vocabulary.tokenize(prefill + option), np.int32) for option in ("", *request.options)
    )
    shared = min((shared_length(plain, whole[:-1]) for whole in wholes), default=len(plain))
    prompt = vocabulary.encode(request.prompt)
    stem = np.array(prompt[: len(prompt) - len(plain) + shared], np.int32)
    return stem, [whole[shared : shared + OPTION_TOKENS] for whole in wholes]


def _likelihood(tokens: Tokens, rows: Sequence[Logits], vocabulary: Vocabulary) -> float:
    *inner, last = tokens.tolist()
    chosen = [[token] for token in inner]
    # The option's end may be the start of a longer token, as `)` is of `);`.
    piece = vocabulary.pieces[last]
    chosen.append(vocabulary.starting_with(piece).tolist() if piece else [last])
    return sum(_log_sum(row[choice]) - _log_sum(row) for row, choice in zip(rows, chosen, strict=True))


def _log_sum(logits: Logits) -> float:
    top = logits.max()
    return float(top + np.log(np.exp(logits - top).sum()))
