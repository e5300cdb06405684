"""Where source names a field."""
