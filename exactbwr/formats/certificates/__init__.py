"""Certificates as JSON. docs/certificates.md is the specification."""
