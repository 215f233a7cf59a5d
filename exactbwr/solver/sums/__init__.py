"""Proofs for a sum of rewards. `stages` lists the ways to find one, from the cheapest."""
