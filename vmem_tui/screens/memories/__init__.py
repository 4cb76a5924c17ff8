"""The Memories tab: the tree of places, the list and the detail pane."""
