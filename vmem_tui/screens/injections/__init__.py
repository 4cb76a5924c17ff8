"""The Injections tab: a live view of what agents are sent."""
