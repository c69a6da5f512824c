"""From a trigger to its answer: readings are joined, inspected and decided by the deadline."""
