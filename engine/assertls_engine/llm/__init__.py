"""Local models: where they come from, and the process that runs one. Knows nothing of tests."""
