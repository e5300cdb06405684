"""Source edits shared by fixes, completion and rename."""
