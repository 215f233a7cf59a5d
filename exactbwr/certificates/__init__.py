"""Objectives reduced to problems, and the checker: with the model, the only code that a sceptic has to trust."""
