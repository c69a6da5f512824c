"""What the line keeps about each piece. All SQL is here."""
