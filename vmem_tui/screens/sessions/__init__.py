"""The Sessions tab: what was said in each session, and what vmem sent it."""
