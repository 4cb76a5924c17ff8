"""The Inbox tab: candidates, conflicts and memories to tidy."""
