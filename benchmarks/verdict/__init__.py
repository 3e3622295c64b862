"""Simulations that check the verdict and replay against known truth."""
