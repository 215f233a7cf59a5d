"""Values and optimal strategies. Floats propose, and only what passes the checker is returned."""
