"""What a class looked like before: git, the lock, a release, the editor's saves."""
