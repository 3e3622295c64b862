"""The comparison of agents in the paper's simulator: `python -m benchmarks.paper`."""
