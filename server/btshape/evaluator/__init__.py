"""The pure part of the language, over known, typed and unknown values."""
