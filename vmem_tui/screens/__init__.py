"""One screen for each numbered tab."""
