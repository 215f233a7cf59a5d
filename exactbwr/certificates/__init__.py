"""Certificates and their checker: with the model, the only code that a sceptic has to trust."""
