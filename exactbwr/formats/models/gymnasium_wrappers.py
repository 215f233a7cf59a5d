"""What the wrappers of a Gymnasium environment do to its episodes."""

import math
from typing import Any

from exactbwr.core.errors import UnsupportedError

# Gymnasium's own checkers, recorders and renderers. A subclass could do anything, so none counts.
_HARMLESS = (
    "HumanRendering",
    "OrderEnforcing",
    "PassiveEnvChecker",
    "RecordEpisodeStatistics",
    "RecordVideo",
    "RenderCollection",
    "Wrapper",
)


def time_limit(env: Any) -> int | float:
    """The steps after which the wrappers cut an episode off, or `math.inf`.

    Raises:
        UnsupportedError: A wrapper is not known to leave the rewards, transitions, states and actions as they are.
    """
    limit: int | float = math.inf
    core = getattr(env, "unwrapped", env)
    while env is not core:
        wrapper = type(env)
        is_gymnasiums = wrapper.__module__.partition(".")[0] in ("gymnasium", "gym")
        if not is_gymnasiums or wrapper.__name__ not in (*_HARMLESS, "TimeLimit"):
            raise UnsupportedError(
                f"the wrapper {wrapper.__name__} may change rewards or transitions, which the table `P` would not "
                "show; to do without all wrappers, pass env.unwrapped, and any time limit as horizon="
            )
        if wrapper.__name__ == "TimeLimit":
            limit = min(limit, env._max_episode_steps)  # `env.spec` may be absent, and has only the outermost limit
        env = env.env
    return limit
