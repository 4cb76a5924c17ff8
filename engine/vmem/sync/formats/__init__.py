"""The files of vmem's own formats, and reading files in general."""
