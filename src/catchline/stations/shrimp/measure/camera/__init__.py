"""From a photo to the shrimp's outline, midline and straightened body."""
