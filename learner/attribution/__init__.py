"""Estimates of the sales that each action causes. `learner.sales` is the public API."""
