"""Finds tests that prove less than they seem to. Nothing here knows a language."""
