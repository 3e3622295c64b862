"""avenir's properties file, read as it is."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import javaproperties

from learner import LEARNERS, Learner, create_learner

MAX_PROCESSES = 64
MAX_ACTIONS = 1000

AVENIR_IDS = {
    "intervalEstimator": "interval_estimate_classic",
    "thompsonSampler": "thompson_sampler",
    "sampsonSampler": "thompson_sampler",  # the ids before avenir corrected their spelling
    "optimisticSampsonSampler": "optimistic_thompson_sampler",
    "optimisticThompsonSampler": "optimistic_thompson_sampler",
    "randomGreedy": "random_greedy",
    "upperConfidenceBoundOne": "upper_confidence_bound_one",
    "upperConfidenceBoundTwo": "upper_confidence_bound_two",
    "softMax": "soft_max",
    "actionPursuit": "action_pursuit",
    "rewardComparison": "reward_comparison",
    "exponentialWeight": "exponential_weight",
}
_MISSPELLINGS = {"learrner": "learner", "intial": "initial"}  # avenir's own


@dataclass(frozen=True)
class Config:
    host: str
    port: int
    event_queue: str
    action_queue: str
    reward_queue: str
    learner: str
    actions: tuple[str, ...]
    parameters: dict[str, Any]
    processes: int
    ignored: tuple[str, ...]  # keys in the file that have no effect

    @property
    def name(self) -> str:
        """What is learned belongs to these queues and this learner. Actions and parameters may change."""
        return f"{self.event_queue}:{self.learner}"

    def build_learner(self) -> Learner:
        return create_learner(self.learner, self.actions, seed=None, **self.parameters)


def read_config(path: Path) -> Config:
    """Raises ValueError with a message that names the key."""
    # A comment may be in any encoding. A value that is not UTF-8 is refused below.
    remaining = _normalize_keys(javaproperties.loads(path.read_text(encoding="utf-8-sig", errors="surrogateescape")))

    def pop_text(key: str, default: str = "") -> str:
        if not (value := remaining.pop(key, default)):
            raise ValueError(f"{key} is missing.")
        if not value.isprintable():
            raise ValueError(f"{key} holds a control character, or text that is not UTF-8: {value!a}.")
        return value

    def pop_integer(key: str, default: int, maximum: int) -> int:
        value = pop_text(key, str(default))
        if not (value.isdecimal() and 1 <= int(value) <= maximum):
            raise ValueError(f"{key} must be a whole number from 1 to {maximum}, not {value!r}.")
        return int(value)

    learner = _resolve_learner_id(pop_text("reinforcement.learner.type"))
    actions = tuple(name for part in pop_text("reinforcement.learner.actions").split(",") if (name := part.strip()))
    if len(actions) > MAX_ACTIONS:
        raise ValueError(f"reinforcement.learner.actions names more than {MAX_ACTIONS} actions.")
    if (writer := pop_text("reinforcement.learner.action.writer", "redis")).lower() != "redis":
        raise ValueError(f"reinforcement.learner.action.writer must be redis, not {writer!r}.")
    keys = {name: name.replace("_", ".") for name in LEARNERS[learner].parameters}
    config = Config(
        host=pop_text("redis.server.host", "localhost"),
        port=pop_integer("redis.server.port", 6379, 65_535),
        event_queue=pop_text("redis.event.queue", "eventQueue"),
        action_queue=pop_text("redis.action.queue", "actionQueue"),
        reward_queue=pop_text("redis.reward.queue", "rewardQueue"),
        learner=learner,
        actions=actions,
        parameters={name: pop_text(key) for name, key in keys.items() if key in remaining},
        # Storm spreads its threads over its workers. Python's threads share one core, so each is a process here.
        processes=max(pop_integer(key, 1, MAX_PROCESSES) for key in ("num.workers", "spout.threads", "bolt.threads")),
        ignored=tuple(remaining),
    )
    if len({config.event_queue, config.action_queue, config.reward_queue}) < 3:
        raise ValueError("The event, action and reward queues need three different names.")
    config.build_learner()
    return config


def _normalize_keys(properties: dict[str, str]) -> dict[str, str]:
    normalized: dict[str, str] = {}
    for key, value in properties.items():
        name = ".".join(_MISSPELLINGS.get(word, word) for word in key.lower().split("."))
        if normalized.setdefault(name, value.strip()) != value.strip():
            raise ValueError(f"{name} is given in two spellings, with different values.")
    return normalized


def _resolve_learner_id(learner_id: str) -> str:
    expected = AVENIR_IDS | {name: name for name in LEARNERS}
    for name, learner in expected.items():
        if name.lower() == learner_id.lower():
            return learner
    raise ValueError(f"Unknown learner {learner_id!r}. Valid ids: {', '.join(expected)}.")
