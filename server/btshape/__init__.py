"""Keeps Beamtalk programmers from losing state when a class changes shape."""

__version__ = "0.1.0"
