"""From a scan to one measured fish, with the checks that every method shares."""
