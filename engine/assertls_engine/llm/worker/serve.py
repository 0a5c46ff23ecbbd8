"""The model's process: loads it, then answers one request at a time."""

from dataclasses import asdict

import numpy as np

from assertls_engine.errors import AssertlsError, Cancelled
from assertls_engine.llm.requests import Choice, Sampling
from assertls_engine.llm.worker.channel import Channel
from assertls_engine.llm.worker.choosing import choose
from assertls_engine.llm.worker.network import Network
from assertls_engine.llm.worker.sampling import sample
from assertls_engine.llm.worker.sequences import Path, Sequences
from assertls_engine.llm.worker.vocabulary import Vocabulary
from assertls_engine.process import Message
from assertls_prompts import Prompt

# The rest of the model's window is for the answers.
_PROMPT_SHARE = 0.7


def main() -> None:
    channel = Channel()
    current = 0
    try:
        network = Network(**channel.receive(), cancelled=lambda: channel.cancelled >= current)
    except AssertlsError as error:
        channel.send({"error": str(error)})
        channel.receive()
        return
    vocabulary = Vocabulary(network.model, int(_PROMPT_SHARE * network.window))
    sequences = Sequences(network)
    channel.send({"offloaded": network.offloaded, "layers": network.layers})
    while True:
        request = channel.receive()
        current = request["id"]
        try:
            reply = {"result": _answer(request, vocabulary, sequences)}
        except AssertlsError as error:
            reply = {"error": str(error)}
        except Cancelled:
            reply = {}
        channel.send(reply)


def _answer(request: Message, vocabulary: Vocabulary, sequences: Sequences) -> object:
    if "sample" in request:
        samplings = [Sampling(**_with_prompt(fields)) for fields in request["sample"]]
        return [[asdict(one) for one in samples] for samples in sample(samplings, vocabulary, sequences)]
    if "choose" in request:
        return choose([Choice(**_with_prompt(fields)) for fields in request["choose"]], vocabulary, sequences)
    tokens = vocabulary.encode(Prompt(**request["read"]))
    return sequences.logits([Path(np.array(tokens, np.int32), 0)])


def _with_prompt(fields: Message) -> Message:
    return fields | {"prompt": Prompt(**fields["prompt"])}


if __name__ == "__main__":
    main()
