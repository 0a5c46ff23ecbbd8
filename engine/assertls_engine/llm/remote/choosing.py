"""Has a server say how likely each of some continuations is."""

import math
from collections.abc import Sequence

from assertls_engine.llm.remote.prompts import Prompts
from assertls_engine.llm.remote.replies import Step
from assertls_engine.llm.remote.server import Server
from assertls_engine.llm.requests import OPTION_TOKENS, Choice


async def choose(request: Choice, prompts: Prompts, server: Server) -> list[float]:
    prefill = request.prompt.prefill
    # Each option is tokenized together with the prefill, so no token boundary is forced between them.
    plain, *wholes = [await prompts.tokenize(prefill + option) for option in ("", *request.options)]
    shared = _shared_length(plain, *(whole[:-1] for whole in wholes))
    tokens = await prompts.encode(request.prompt)
    stem = tokens[: len(tokens) - len(plain) + shared]
    # One after the other, so that each finds the prompt computed.
    scores = [_likelihood(await server.score(stem, whole[shared:][:OPTION_TOKENS])) for whole in wholes]
    weights = [math.exp(score - max(scores)) for score in scores]
    return [weight / sum(weights) for weight in weights]


def _shared_length(*sequences: Sequence[int]) -> int:
    differing = (index for index, column in enumerate(zip(*sequences, strict=False)) if len(set(column)) > 1)
    return next(differing, min(map(len, sequences)))


def _likelihood(steps: Sequence[Step]) -> float:
    *inner, last = steps
    # The option's end may be the start of a longer token, as `)` is of `);`.
    longer = [chance for text, chance in last.likeliest.items() if last.text and text.startswith(last.text)]
    ending = sum(longer) + (0.0 if longer and last.text in last.likeliest else last.probability)
    return sum(math.log(step.probability) for step in inner) + math.log(ending)
