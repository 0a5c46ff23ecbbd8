"""Has a server continue a prompt under a grammar, and keeps only what really fits it."""

from collections.abc import Sequence

from assertls_engine.llm.remote.gbnf import Position
from assertls_engine.llm.remote.prompts import Prompts
from assertls_engine.llm.remote.replies import Step
from assertls_engine.llm.remote.server import Server
from assertls_engine.llm.requests import TEMPERATURE, TOP, Sample, Sampling

_SPACE = " \t\r\n"


async def sample(request: Sampling, prompts: Prompts, server: Server) -> list[Sample]:
    """The distinct samples, the greedy one first."""
    rest = Position.before(request.grammar, request.close).after(request.typed)
    if not rest.possible:
        return []
    tokens, given = await prompts.healed(request.prompt.extended(request.typed))
    start, tail = rest.preceded(given), _tail(request)
    grammar, limit = start.grammar(tail), min(request.limit, server.window - len(tokens) - 1)
    # The greedy one goes first and alone, so that the others find the prompt computed.
    drawn = await server.complete(tokens, grammar, limit)
    if entry := _better_entry(drawn[0], start, given):
        longer = [*tokens, *await prompts.tokenize(entry.text)]
        (steps,) = await server.complete(longer, start.after(entry.text).grammar(tail), limit - 1)
        drawn = [[entry, *steps]]
    while (count := min(server.width, request.count - len(drawn))) > 0:
        random = {"n": count, "temperature": TEMPERATURE, "top_k": TOP, "seed": len(drawn)}
        drawn += await server.complete(tokens, grammar, limit, **random)
    samples: dict[tuple[str, ...], Sample | None] = {}
    for steps in drawn:
        ended = _until_complete(steps, start)
        samples.setdefault(tuple(step.text for step in ended), _sample(ended, request, start, given))
    return [each for each in samples.values() if each is not None]


def _tail(request: Sampling) -> str:
    """The last token may run on into blank lines or the next line's indent.

    A model takes all the white space that it is allowed before it stops, so it gets no more than that.
    """
    line = request.prompt.prefill.rpartition("\n")[2]
    return rf'("\n"{{0,2}} | [ \t]{{0,{max(1, len(line) - len(line.lstrip()))}}})'


def _better_entry(steps: Sequence[Step], start: Position, given: str) -> Step | None:
    """`(` may beat `("` only for the sake of a number that the grammar then forbids."""
    if len(steps) < 2 or steps[0].text != given:
        return None
    chances = steps[0].likeliest
    rivals = [text for text in chances if len(text) > len(given) and start.after(text).possible]
    best = max(rivals, key=chances.__getitem__, default=None)
    if best is None or chances[best] <= steps[0].probability * steps[1].probability:
        return None
    return Step(best, chances[best], chances)


def _until_complete(steps: Sequence[Step], position: Position) -> Sequence[Step]:
    """A server goes on for as long as the grammar lets it, where the value ends at the first chance."""
    for count, step in enumerate(steps, 1):
        if _ends(position, step.text):
            return steps[:count]
        position = position.after(step.text)
    return steps


def _ends(position: Position, text: str) -> bool:
    solid = text.rstrip(_SPACE)
    return any(position.after(text[:end]).complete for end in range(len(solid), len(text) + 1))


def _sample(steps: Sequence[Step], request: Sampling, start: Position, given: str) -> Sample | None:
    """None if it does not fit the grammar."""
    written = "".join(step.text for step in steps)
    finished = _ends(start, written)
    if not written or not written.startswith(given) or not (finished or start.after(written).possible):
        return None
    text = request.typed + written.removeprefix(given)
    if finished:
        text = text.rstrip(_SPACE).removesuffix(request.close.rstrip())
    probabilities = []
    for step in steps:
        probabilities.append(_knowing(step, given) if given else _pooled(step))
        given = given[len(step.text) :]
    return Sample(text, tuple(probabilities), finished)


def _knowing(step: Step, pending: str) -> float:
    """The step's probability, given that `pending` comes next: that much is no guess of the model's."""
    chances = {**step.likeliest, step.text: step.probability}
    fitting = (text for text in chances if text and (text.startswith(pending) or pending.startswith(text)))
    return step.probability / max(step.probability, sum(chances[text] for text in fitting))


def _pooled(step: Step) -> float:
    """Tokens that differ only in the white space after a line break say the same."""
    if "\n" not in step.text:
        return step.probability
    chances = {**step.likeliest, step.text: step.probability}
    alike = (text for text in chances if "\n" in text and text.rstrip(_SPACE) == step.text.rstrip(_SPACE))
    return min(1.0, sum(chances[text] for text in alike))
