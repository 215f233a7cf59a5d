"""Judging an answer: finding the values and best replies that the comparisons in `certificates.claims` need."""
