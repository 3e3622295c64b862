"""Allocation policies, one per module. `learner.create_learner` instantiates them by id."""
