"""One fixed pair of strategies: the Markov chain, and the linear algebra that evaluates it."""
