"""Checks and cleans what callers give, before it is stored or searched for."""
