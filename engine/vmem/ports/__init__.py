"""What the engine asks of its adapters."""
