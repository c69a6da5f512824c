"""The touch part of `default`."""
