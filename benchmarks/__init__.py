"""Benchmarks. docs/benchmarks.md gives their methods and results."""

import vmem  # noqa: F401 - before numpy, as in vmem's own processes
