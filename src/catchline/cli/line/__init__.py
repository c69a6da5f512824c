"""The commands that run a line, or work on one."""
