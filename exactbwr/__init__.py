"""The exact referee for Markov chains, MDPs and stochastic games.

Each public name, listed in `__init__.pyi`, is imported when it is first used, so that a small job starts quickly.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
