"""vLLM's server."""

import re
from collections.abc import Mapping, Sequence
from typing import Self

from assertls_engine.llm.remote.connection import Connection
from assertls_engine.llm.remote.replies import Malformed, Step, checked, probability, read, token_ids
from assertls_engine.llm.remote.server import WITHOUT_THOUGHTS, Server

# The shape of every family's control tokens: `<|im_end|>`, `</s>`, `<start_of_turn>`, `[INST]`.
_CONTROL = re.compile(r"<.*\w.*>|\[.*\w.*\]")
_WIDTH = 16


class Vllm(Server):
    kind = "vLLM"

    @classmethod
    async def open(cls, connection: Connection, card: object) -> Self:
        model = read(card, "id", str)
        # The card of a LoRA adapter gives no length.
        reply = await connection.ask("/tokenize", {"model": model, "prompt": "a"})
        return cls(connection, model, read(reply, "max_model_len", int), _WIDTH)

    async def apply_template(self, messages: Sequence[Mapping[str, str]]) -> str:
        reply = await self._ask("/tokenize", messages=messages, chat_template_kwargs=WITHOUT_THOUGHTS)
        return await self.spell(token_ids(reply))

    async def tokenize_frame(self, text: str, *, first: bool) -> list[int]:
        # Its templates write the opening token themselves.
        return token_ids(await self._ask("/tokenize", prompt=text, add_special_tokens=False)) if text else []

    async def tokenize(self, text: str) -> list[int]:
        """It always finds control tokens in a text, so each is spelled again in two parts."""
        if not text:
            return []
        reply = await self._ask("/tokenize", prompt=text, add_special_tokens=False, return_token_strs=True)
        found, names = token_ids(reply), read(reply, "token_strs", list)
        if len(found) != len(names):
            raise Malformed("token_strs")
        respelled: dict[str, list[int]] = {}
        tokens: list[int] = []
        for token, name in zip(found, names, strict=True):
            if (
                _CONTROL.fullmatch(checked(name, "token_strs", str))
                and name in text
                and name not in respelled
            ):
                respelled[name] = [*await self.tokenize(name[:1]), *await self.tokenize(name[1:])]
            tokens += respelled.get(name, [token])
        return tokens

    async def spell(self, tokens: Sequence[int]) -> str:
        return read(await self._ask("/detokenize", tokens=tokens), "prompt", str)

    async def score(self, prompt: Sequence[int], ending: Sequence[int]) -> list[Step]:
        (choice,) = await self._choices([*prompt, *ending], {"echo": True, "max_tokens": 1})
        steps = self._steps(read(choice, "logprobs", dict), len(prompt))[: len(ending)]
        if len(steps) != len(ending):
            raise Malformed("logprobs")
        return steps

    def _constraint(self, grammar: str) -> dict[str, object]:
        return {"structured_outputs": {"grammar": grammar}, "repetition_penalty": 1.0}

    def _steps(self, logprobs: object, start: int) -> list[Step]:
        columns = [
            read(logprobs, name, list)[start:] for name in ("tokens", "token_logprobs", "top_logprobs")
        ]
        if len(set(map(len, columns))) > 1:
            raise Malformed("logprobs")
        return [
            Step(
                checked(text, "tokens", str),
                probability(logarithm),
                {other: probability(value) for other, value in checked(top, "top_logprobs", dict).items()},
            )
            for text, logarithm, top in zip(*columns, strict=True)
        ]
