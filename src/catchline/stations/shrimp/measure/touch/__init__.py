"""From the whisker's samples to a checked contact and its features."""
