"""The `catchline` command."""
