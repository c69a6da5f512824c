"""GenICam cameras and profilers."""
