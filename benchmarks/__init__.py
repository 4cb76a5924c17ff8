"""Benchmarks. They use the public API with default settings, in throwaway stores."""
