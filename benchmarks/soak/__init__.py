"""A bounded, seeded soak under faults. Run `python -m benchmarks.soak`; it needs Linux's /proc."""
