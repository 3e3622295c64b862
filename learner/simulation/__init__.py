"""Simulated campaigns with known ground truth."""
