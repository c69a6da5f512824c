"""What every method shares: measures of the crab, and checks of its photos and weight."""
