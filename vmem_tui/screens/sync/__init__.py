"""The Sync tab: export, the review of an import, and the sync folder."""
