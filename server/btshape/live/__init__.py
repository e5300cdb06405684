"""Rehearses a reload on the actors of a running Beamtalk workspace."""
