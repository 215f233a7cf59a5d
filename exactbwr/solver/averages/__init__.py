"""Proofs for a long-run average. `stages` lists the ways to find one, from the cheapest."""
