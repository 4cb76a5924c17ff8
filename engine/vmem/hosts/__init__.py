"""The agents that vmem lives in: installers, hooks and terminal splits."""
