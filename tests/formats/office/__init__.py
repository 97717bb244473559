"""Office files built in code, for tests and benchmarks."""
