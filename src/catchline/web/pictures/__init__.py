"""Pictures of recorded pieces, for the browser to draw."""
