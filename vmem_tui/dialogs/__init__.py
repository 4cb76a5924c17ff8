"""Dialogs that open over a tab. Escape always closes one."""
