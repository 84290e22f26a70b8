"""Servers on loopback that stand in for the clouds, for tests and benchmarks."""
