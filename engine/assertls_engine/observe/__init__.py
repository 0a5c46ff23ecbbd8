"""What a run of the test shows, and which of it may be pinned. Knows no language."""
