"""What the page and the commands ask of the record. Each stays quick with millions of pieces."""
