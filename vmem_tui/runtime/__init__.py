"""What keeps the interface responsive: threads, the order of keys, and watching the store."""
