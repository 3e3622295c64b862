"""A simulator after Chagniot, Vasile and Rohde (2020), in which only a click changes what a user will buy."""

from learner.simulation.paper.experiment import AGENTS, Result, run_world
from learner.simulation.paper.world import BasketWorld, ProductWorld, World

__all__ = ["AGENTS", "BasketWorld", "ProductWorld", "Result", "World", "run_world"]
