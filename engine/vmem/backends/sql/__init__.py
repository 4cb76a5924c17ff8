"""Tables in plain SQL, for any backend that speaks it."""
