"""Training and comparing models on the record's labelled pieces."""
