"""The running line: config, tracking, loop, PLC handshake and record."""
