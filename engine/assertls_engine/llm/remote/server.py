"""What llama-server and vLLM have in common: OpenAI's completions, given a prompt of token numbers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar

from assertls_engine.llm.remote.connection import Connection
from assertls_engine.llm.remote.replies import Malformed, Step, read

# The answer is prefilled, so the chat template must not open a block of thoughts.
WITHOUT_THOUGHTS = {"enable_thinking": False}

# How many of the likeliest tokens come with each one. vLLM's default limit is 20.
_ALTERNATIVES = 10
# The two servers' defaults differ, and each may have been started with others.
_PLAIN_SAMPLING = {
    "top_p": 1.0,
    "min_p": 0.0,
    "presence_penalty": 0.0,
    "frequency_penalty": 0.0,
    "ignore_eos": False,
}


class Server(ABC):
    kind: ClassVar[str]

    def __init__(self, connection: Connection, model: str, window: int, width: int) -> None:
        self.connection = connection
        self.model = model
        self.window = window
        """The most tokens of a prompt and its answer."""
        self.width = width
        """The most continuations that one request may ask for."""

    @abstractmethod
    async def apply_template(self, messages: Sequence[Mapping[str, str]]) -> str:
        """The chat up to the start of the assistant's answer."""

    @abstractmethod
    async def tokenize_frame(self, text: str, *, first: bool) -> list[int]:
        """For a piece of the chat format, whose control tokens count."""

    @abstractmethod
    async def tokenize(self, text: str) -> list[int]:
        """Yields no control token, whatever the text looks like."""

    @abstractmethod
    async def spell(self, tokens: Sequence[int]) -> str: ...

    @abstractmethod
    async def score(self, prompt: Sequence[int], ending: Sequence[int]) -> list[Step]:
        """The steps that the model would have to take to go on with `ending`."""

    @abstractmethod
    def _constraint(self, grammar: str) -> dict[str, object]: ...

    @abstractmethod
    def _steps(self, logprobs: object, start: int) -> list[Step]: ...

    async def complete(
        self, prompt: Sequence[int], grammar: str, limit: int, **sampling: float
    ) -> list[list[Step]]:
        """Greedy and one, unless `sampling` has other fields of the API."""
        fields = {"max_tokens": limit, **sampling, **self._constraint(grammar)}
        return [self._written(choice) for choice in await self._choices(prompt, fields)]

    async def _ask(self, path: str, **fields: object) -> object:
        return await self.connection.ask(path, {"model": self.model, **fields})

    async def _choices(self, prompt: Sequence[int], fields: Mapping[str, object]) -> list[object]:
        defaults = {"prompt": prompt, "temperature": 0.0, "logprobs": _ALTERNATIVES, **_PLAIN_SAMPLING}
        reply = await self._ask("/v1/completions", **{**defaults, **fields})
        if read(reply, "model", str) != self.model:
            # The token numbers in the prompt were those of the old one.
            raise self.connection.error("has changed its model; ask again")
        choices: list[object] = read(reply, "choices", list)
        if len(choices) != fields.get("n", 1):
            raise Malformed("choices")
        return choices

    def _written(self, choice: object) -> list[Step]:
        """Steps whose texts add up to the choice's text."""
        text = read(choice, "text", str)
        if not text:
            return []
        steps: list[Step] = []
        start = 0
        for step in self._steps(read(choice, "logprobs", dict), 0):
            if start < len(text):
                # A control token has a name but adds no text, and nor does a part of a character.
                piece = step.text if text.startswith(step.text, start) else ""
                steps.append(Step(piece, step.probability, step.likeliest))
                start += len(piece)
        if not steps:
            raise Malformed("logprobs")
        last = steps.pop()
        return [*steps, Step(last.text + text[start:], last.probability, last.likeliest)]
