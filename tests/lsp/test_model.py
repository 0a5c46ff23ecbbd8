import os

from tests.lsp.editor import NO_MODEL, Editor, until
from tests.lsp.projects import ASSERT_EQUALS, JAVA, PYTHON


def test_the_real_model_predicts_in_the_background_and_on_request(shops, real_model):
    with Editor(shops, {"model": real_model}) as editor:
        # The same check of the same value twice over leaves even a small model in no doubt.
        lines = 'boolean full = true;\n// assert? full\nString name = "pear";\nassertEquals($0, name);'
        assert editor.open(JAVA, lines).ghosts() == []
        until(lambda: editor.all("assertls/refresh"))
        assert editor.ghost("predicted")["insertText"] == 'assertEquals("pear", name);'
        status = editor.command("status")
        assert (status["model"], status["state"], status["device"]) in {
            (real_model, "ready", device) for device in ("CPU", "GPU")
        }

        until(lambda: not editor.command("status")["busy"])
        editor.heard.clear()
        for character in '"pe':
            editor.type(character)
            assert editor.ghosts()[0]["insertText"] == 'assertEquals("pear", name);'
        assert editor.all("assertls/status") == []

        editor.open(JAVA, lines)
        assert [title for title in editor.actions() if title.startswith("Complete")] == [
            "Complete the assertion (quick)",
            "Complete the assertion (full)",
        ]
        editor.act("Complete the assertion (full)")
        assert 'assertEquals("pear", name);' in editor.text
        assert ASSERT_EQUALS in editor.text
        assert "Code generation" in editor.hover()
        assert "Reasoning" in editor.hover()


def test_a_download_is_offered_once_and_everything_else_works(shops, tmp_path):
    env = {**os.environ, "ASSERTLS_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    with Editor(shops, {**NO_MODEL, "model": "smollm2-135m"}, env=env) as editor:
        editor.choice = {"title": "Not now"}
        assert editor.open(PYTHON, "$0").ghosts()
        (question,) = until(lambda: editor.all("window/showMessageRequest"))
        assert "smollm2-135m (0.3 GB)" in question["message"]
        editor.open(JAVA, "$0").diagnostics()
        assert editor.command("status")["state"] == "missing"
        assert len(editor.all("window/showMessageRequest")) == 1
        assert editor.messages() == ""

        editor.act("Download the model")
        assert "HF_HUB_OFFLINE" in editor.messages()
        assert "downloading" in [status["state"] for status in editor.all("assertls/status")]

        editor.choice = {"title": "Download"}
        editor.configure(model="smollm2-360m")
        until(editor.messages, lambda messages: "SmolLM2-360M" in messages)


def test_a_corrupt_model_costs_one_sentence(shops, tmp_path):
    (tmp_path / "cut.gguf").write_bytes(b"GGUF\3\0\0\0")
    with Editor(shops, {**NO_MODEL, "model": str(tmp_path / "cut.gguf")}) as editor:
        editor.open(PYTHON, "$0").ghosts()
        status = until(lambda: editor.command("status"), lambda status: status["state"] == "failed")
        assert editor.open(PYTHON, "asse$0").ghost()["insertText"] == "assert cart.size() == "
        editor.diagnostics()
        assert editor.messages() == status["message"]
        assert "cut" in status["message"]
