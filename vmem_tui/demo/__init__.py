"""A throwaway store of sample memories."""
