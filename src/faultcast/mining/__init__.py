"""Git history and source code, as tables."""
