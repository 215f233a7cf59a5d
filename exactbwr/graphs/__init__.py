"""Searches on the shape of an arena, apart from its numbers."""
