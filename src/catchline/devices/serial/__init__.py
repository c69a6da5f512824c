"""Devices on a serial port or a TCP socket: tactile sensors and scales."""
