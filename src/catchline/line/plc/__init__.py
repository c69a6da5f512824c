"""The handshake with the PLC, and the transports that carry it."""
