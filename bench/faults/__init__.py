"""A seeded workload on real processes, under injected faults: `python -m bench.faults --help`."""
