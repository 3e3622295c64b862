"""Finds MABWiser's best policies, on the tuning seeds: python -m benchmarks.regret.choose_peer"""

import numpy as np

from benchmarks.regret.peer import CANDIDATES, Mabwiser
from learner.simulation.scenarios import SCENARIOS, World

TRIALS = ("steady_4", "steady_rare", "segments_differ")
WORLDS = (20, 6, 6)

if __name__ == "__main__":
    print("policy", *TRIALS, sep=" | ")
    for policy in CANDIDATES:
        trials = [[World(SCENARIOS[name], seed) for seed in range(n)] for name, n in zip(TRIALS, WORLDS, strict=True)]
        regrets = [np.mean([world.compute_regret(Mabwiser(world, policy)) for world in worlds]) for worlds in trials]
        print(policy, *(f"{mean:.1f}" for mean in regrets), sep=" | ", flush=True)
