"""Boros, Elbassioni, Fouz, Gurvich, Makino and Manthey's "Approximation Schemes for Stochastic Mean Payoff Games with
Perfect Information and Few Random Positions", executable. proofs_notes/ has the conventions."""
