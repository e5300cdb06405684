"""Erlang terms, envelopes and replay."""
