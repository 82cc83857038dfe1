"""Timings beside the fastest peer. Run `python -m benchmarks [AREA ...]` in the project's folder."""
