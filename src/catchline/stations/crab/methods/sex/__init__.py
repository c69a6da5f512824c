"""Sex from the belly photo, learned from the user's labelled crabs."""
