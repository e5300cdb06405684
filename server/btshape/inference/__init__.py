"""Where source names a field, and of which class."""
