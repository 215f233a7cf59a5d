"""Solving where nature picks the distributions."""
