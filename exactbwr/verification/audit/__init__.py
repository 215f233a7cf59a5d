"""Judging every result in a tool's log."""
