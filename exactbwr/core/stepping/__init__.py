"""Stepping a vector of values backward in time, with rounding whose error is proved.

Inductions and transients are built from these parts. proofs_notes/rounding.md has the proofs.
"""
