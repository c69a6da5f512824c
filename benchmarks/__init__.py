"""Speed and accuracy, beside the peers."""
