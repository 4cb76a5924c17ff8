"""The Inbox tab: what vmem proposes, with its evidence."""
