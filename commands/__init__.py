"""Slash commands for the hosts, one file each."""
