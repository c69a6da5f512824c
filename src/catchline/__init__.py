"""Open, in-line inspection for seafood plants."""
