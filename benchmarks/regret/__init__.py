"""Conversions lost while learning: the default learner against its baselines. See docs/learners.md."""
