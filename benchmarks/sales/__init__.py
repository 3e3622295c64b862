"""Benchmarks of sales as the reward: `python -m benchmarks.sales`."""
