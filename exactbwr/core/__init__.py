"""All that a sceptic has to trust. It imports nothing else of exactbwr.

Read it in this order:

1. `integers`, `rationals` and `enclosure`: exact vectors, and vectors that are known between bounds.
2. `arena` and `game`: positions, choices and moves, with an objective.
3. `problems`: the rules by which a proof bounds the values of an average, a total reward or an induction.
4. `objectives`: how each objective reduces to those problems. `neighbourhood` allows for irrational numbers.
5. `outcome`, `claims` and `mixing`: a property's result, and what somebody claims.
6. `verdict`: the comparison that judges a claim.
7. `certificate`: the check that puts these together.
"""
