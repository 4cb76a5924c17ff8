"""Learning from sessions: capture, proposals, and the inbox where a person reviews them."""
