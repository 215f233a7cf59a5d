"""From a `Program` to its reachable states, with one kernel for every model."""
