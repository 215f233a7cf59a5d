"""How long work runs: kernels that compile when it pays, and progress reports."""
