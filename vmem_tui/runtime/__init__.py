"""Threads, the order of keys and the store's watcher, which keep the interface responsive."""
