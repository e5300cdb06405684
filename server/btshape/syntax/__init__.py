"""Text to declarations and expression trees: always a result, plus errors."""
