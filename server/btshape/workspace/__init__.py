"""Packages, files and settings; the one check."""
