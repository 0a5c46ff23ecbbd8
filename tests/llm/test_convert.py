import gguf
import pytest

from assertls_engine.job import Job
from assertls_engine.llm.store import import_model
from tests.llm.tiny import write_tiny


def test_a_granite_model_keeps_its_four_factors(tmp_path, monkeypatch):
    monkeypatch.setenv("ASSERTLS_CACHE", str(tmp_path / "cache"))
    folder = write_tiny(
        tmp_path / "stone",
        model_type="granite",
        attention_multiplier=0.125,
        embedding_multiplier=12.0,
        residual_multiplier=0.22,
        logits_scaling=8.0,
    )
    fields = gguf.GGUFReader(import_model(folder, None, Job()).path).fields
    names = ("attention.scale", "embedding_scale", "residual_scale", "logit_scale")
    assert [fields[f"granite.{name}"].contents() for name in names] == pytest.approx([0.125, 12, 0.22, 8])
