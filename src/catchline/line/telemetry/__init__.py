"""How the line is doing: status, drift, the log, MQTT and metrics."""
