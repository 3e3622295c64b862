"""What the processes of one experiment share. It lives in the Redis of the queues, and changes in step with them."""

import json
from collections.abc import Mapping
from typing import Any

from redis import Redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from landing.core import redis_store
from landing.queues.properties import Config
from learner import Learner

MAX_LINE_BYTES = 1000  # bytes
MAX_REJECTED_LINES = 10_000  # malformed lines that are kept, the newest


class SharedState:
    def __init__(self, config: Config) -> None:
        self.config = config
        # No retries: a command that timed out may have been applied, so each loop reads the state again.
        self.redis: Any = Redis(
            config.host, config.port, socket_timeout=5, socket_connect_timeout=5, retry=Retry(NoBackoff(), 0)
        )
        self.state, self.version, self.counters, self.rejected = (
            redis_store.get_experiment_key(config.name, part) for part in ("state", "version", "counters", "rejected")
        )

    def load_learner(self) -> tuple[Learner, bytes | None]:
        """The learner as all processes know it, with this file's actions, and its version."""
        pipe = self.redis.pipeline().get(self.state).get(self.version).hget(self.counters, "rounds")
        state, version, rounds = pipe.execute()
        learner = self.config.build_learner()
        if state:
            # Each process keeps its own random numbers, or all would make the same decisions.
            learner.restore(json.loads(state) | {"random": learner.rng.bit_generator.state})
            for action in self.config.actions:
                if action not in learner.records:
                    learner.add_action(action)
            for action in set(learner.actions) - set(self.config.actions):
                learner.remove_action(action)
        learner.rounds = int(rounds or 0)
        return learner, version

    def get_counts(self) -> dict[str, int]:
        return {name.decode(): int(count) for name, count in self.redis.hgetall(self.counters).items()}

    def initialize_state(self, state: Mapping[str, Any], counts: Mapping[str, int]) -> None:
        """Store `state` and `counts`, unless Redis has a state already."""

        def write_initial_state(pipe: Any) -> None:
            if not pipe.exists(self.version):
                pipe.multi()
                pipe.mset({self.state: json.dumps(state), self.version: "first"})
                for name, count in counts.items():
                    pipe.hincrby(self.counters, name, count)

        self.redis.transaction(write_initial_state, self.version)

    def delete_keys(self) -> None:
        self.redis.delete(self.state, self.version, self.counters, self.rejected)
