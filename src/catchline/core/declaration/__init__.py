"""What a station declares about itself."""
