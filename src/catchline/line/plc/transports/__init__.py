"""One module a PLC protocol."""
