"""From the whisker's continuous stream to one piece a shrimp."""
