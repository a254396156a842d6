"""The speed benchmark: `python -m bench.speed --help`. docs/speed.md has its figures."""
