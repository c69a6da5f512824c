"""The camera: a description of good peeled shrimp, and how far a photo departs from it."""
