"""Setting a lane up: live signals, calibration, join windows and the daily check."""
