"""The language server. State changes on the event loop; the engine works on snapshots in threads."""
