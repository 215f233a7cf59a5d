"""Irrational numbers, held exactly: their arithmetic, the functions that give them, and rounding them."""
