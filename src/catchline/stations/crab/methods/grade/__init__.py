"""From traits to a grade: by a recipe, or by a model learned from labels."""
