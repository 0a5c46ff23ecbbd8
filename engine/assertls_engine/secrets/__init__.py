"""Keeps credentials out of assertions, messages and prompts."""
