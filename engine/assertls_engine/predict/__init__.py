"""What the model expects a value to be. Knows no language."""
