"""pymdptoolbox's RelativeValueIteration under test. Usage: python pymdptoolbox_solver.py"""

from mdptoolbox.mdp import RelativeValueIteration

import exactbwr
from exactbwr.testing import check_solver


def solve(game):
    iteration = RelativeValueIteration(*exactbwr.to_arrays(game), epsilon=1e-9, max_iter=20_000)
    iteration.run()
    return {"values": [iteration.average_reward] * game.size}


if __name__ == "__main__":
    for structure in (None, "unichain", "ergodic"):
        try:
            check_solver(solve, "mdp", structure=structure, extreme=False, examples=50)
            print(f"== {structure or 'any'} MDPs: no fault found")
        except AssertionError as finding:
            print(f"== {structure or 'any'} MDPs: {finding}")
