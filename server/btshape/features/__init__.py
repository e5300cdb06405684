"""Hover, completion, rename and symbols, as plain data."""
