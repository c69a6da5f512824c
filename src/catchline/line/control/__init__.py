"""What an operator or the config may change while the line runs."""
