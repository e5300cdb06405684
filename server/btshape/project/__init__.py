"""Packages, files, buffers and the one check that both front ends call."""
