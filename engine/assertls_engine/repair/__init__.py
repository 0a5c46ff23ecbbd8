"""Changes the expected value of a failing assertion, and nothing else."""
