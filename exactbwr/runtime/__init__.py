"""How long work runs: kernels that compile when it pays, worker pools, and progress reports."""
