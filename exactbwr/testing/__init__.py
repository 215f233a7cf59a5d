"""Testing other people's solvers: Hypothesis strategies, assertions for pytest, and campaigns."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
