"""Each rule with its message, its explanation and its fix."""
