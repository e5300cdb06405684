"""Fields, types, flattening and comparison."""
