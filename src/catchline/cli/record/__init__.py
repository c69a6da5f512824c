"""The commands that read or copy a record."""
