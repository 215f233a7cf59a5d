"""Stepping a vector of values backward in time, with rounding whose error is proved.

Inductions, transients and the check of a policy are built from these parts. proofs_notes/rounding.md has the proofs.
"""
