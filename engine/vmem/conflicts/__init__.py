"""Finding what a person has to decide between, and carrying out the decision."""
