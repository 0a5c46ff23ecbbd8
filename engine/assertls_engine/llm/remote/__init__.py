"""A model on a shared llama-server or vLLM."""
