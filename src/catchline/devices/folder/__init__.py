"""Folders that another program saves photos or scans into."""
