"""What is known of a class in the current state of the project."""
