"""The editor's scheduler, saves and watching."""
