"""Timings through LSP and the command line, on Linux: `python -m tests.benchmark --help`."""
