"""Fits the engine's sentences to an editor, where the next step is one of the editor's own commands."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

_DEFAULT_NAMES = {
    "run": 'the code action "Run and complete the assertion"',
    "download": 'the code action "Download the model"',
}
_DOWNLOAD = re.compile(r"(?:(?<=downloaded; )|(?<=outdated; ))run `assertls models pull[^`]*`")
_MISSING_MODEL = re.compile(r".*downloaded; run `assertls models pull.*")
_TERMINAL = re.compile(r"`assertls (?:models|doctor)[^`]*`(?! in a terminal)")
_RUN_ADVICE = re.compile(r"; a run (?:would show it|checks it and repairs it if it fails)|, or run the test")
_INSTANT = "At `instant` the model is not asked"
_ENVIRONMENT = "Ran with "


@dataclass(frozen=True)
class Wording:
    names: Mapping[str, str]
    """What the client calls its commands `run` and `download`."""

    def name(self, command: str) -> str:
        return self.names.get(command) or _DEFAULT_NAMES[command]

    def sentence(self, text: str) -> str:
        text = _DOWNLOAD.sub(lambda _: f"use {self.name('download')}", text)
        return _TERMINAL.sub(r"\g<0> in a terminal", text)

    def notes(
        self, notes: Iterable[str], *, advise_run: bool, advise_effort: bool, downloading: bool
    ) -> tuple[str, ...]:
        """Each thing once, and no advice that the user has followed already or cannot follow.

        Without `advise_effort`, it was the server that chose `instant`.
        """
        worded, run_helps = [], False
        for note in notes:
            bare, advised = _RUN_ADVICE.subn("", note)
            run_helps |= bool(advised)
            if downloading and _MISSING_MODEL.fullmatch(bare):
                bare = "The model is still being downloaded."
            if advise_effort or not bare.startswith(_INSTANT):
                worded.append(self.sentence(bare))
        texts = list(dict.fromkeys(worded))
        kept = [one for one in texts if not any(one != other and one.rstrip(".") in other for other in texts)]
        if advise_run and run_helps:
            kept.append(f"To run the test, use {self.name('run')}.")
        return tuple(kept)


def message(notes: Iterable[str]) -> str:
    """What ran the test is for the hover, unless there is nothing else to say."""
    notes = list(filter(None, notes))
    told = [note for note in notes if not note.startswith(_ENVIRONMENT)] or notes
    return " ".join(note if note.endswith((".", "?", "!")) else f"{note}." for note in told)
