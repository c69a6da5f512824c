"""Cameras that push their photos by FTP."""
