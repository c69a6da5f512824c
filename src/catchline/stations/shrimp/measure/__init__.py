"""What is measured of a shrimp, with one folder a sensor."""
