"""Simulated devices and a simulated PLC, for the demo and the benchmarks."""
