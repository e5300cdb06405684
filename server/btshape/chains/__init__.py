"""Hooks in sequence: what becomes of the data of each version."""
