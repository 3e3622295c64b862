"""One process's loop: apply rewards to the learner, and answer events."""

import json
import logging
import secrets
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from redis import RedisError, WatchError

from landing.core import clock
from landing.queues.properties import Config
from landing.queues.state import MAX_LINE_BYTES, MAX_REJECTED_LINES, SharedState
from learner.validation import MAX_REWARD

logger = logging.getLogger(__name__)

EVENT_BATCH_SIZE = 500
REWARD_BATCH_SIZE = 5000
POLL_TIMEOUT_SECONDS = 0.1  # seconds to wait for an event before looking for rewards again
# Storing the learner costs more than a decision, so infrequent rewards are batched for this many seconds.
REWARD_BATCH_SECONDS = 0.02


class Server:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.shared_state = SharedState(config)
        self.redis = self.shared_state.redis
        self.learner, self.version = config.build_learner(), b"not loaded"
        self._answer = self.redis.register_script(Path(__file__).with_name("answer.lua").read_bytes())
        self._rewards_applied_at = 0.0

    def run(self, should_continue: Callable[[], bool]) -> None:
        while should_continue():
            try:
                self.process_batch()
            except RedisError as error:
                logger.warning("Redis at %s:%s: %s", self.config.host, self.config.port, error)
                time.sleep(1)

    def process_batch(self) -> None:
        config, pipe = self.config, self.redis.pipeline(transaction=False)
        # Moving the oldest event to where it is waits for one without taking it.
        pipe.blmove(config.event_queue, config.event_queue, POLL_TIMEOUT_SECONDS, "RIGHT", "RIGHT")
        pipe.llen(config.event_queue).llen(config.reward_queue).get(self.shared_state.version)
        _, events, rewards, version = pipe.execute()
        if version is None:  # Redis was emptied. In a moment the last snapshot is put back.
            time.sleep(POLL_TIMEOUT_SECONDS)
        elif version != self.version:
            self.learner, loaded = self.shared_state.load_learner()
            self.version = loaded or b""
        elif rewards and (rewards > events * 50 or time.monotonic() > self._rewards_applied_at + REWARD_BATCH_SECONDS):
            self.apply_rewards()
        elif events:
            keys = [config.event_queue, config.action_queue, self.shared_state.counters, self.shared_state.rejected]
            decisions = self.learner.choose_many(min(events, EVENT_BATCH_SIZE))
            self.learner.rounds = self._answer(keys, [MAX_LINE_BYTES, MAX_REJECTED_LINES, *decisions])

    def apply_rewards(self) -> None:
        """Pop the oldest rewards in the transaction that stores the updated learner.

        The transaction fails if another process stored first, so each reward counts once even after a crash.
        """
        shared_state, queue = self.shared_state, self.config.reward_queue
        expected, self.version = (
            self.version,
            b"changing",
        )  # On failure the next batch reloads the learner.
        with self.redis.pipeline() as pipe, suppress(WatchError):
            pipe.watch(shared_state.version)
            lines = pipe.lrange(queue, -REWARD_BATCH_SIZE, -1)
            if pipe.get(shared_state.version) != expected:
                return
            rejected = self._update_learner(lines[::-1])
            version = secrets.token_hex(8).encode()
            pipe.multi()
            pipe.ltrim(queue, 0, -len(lines) - 1)
            pipe.mset({shared_state.state: json.dumps(self.learner.state()), shared_state.version: version})
            if rejected:
                pipe.lpush(shared_state.rejected, *rejected).ltrim(shared_state.rejected, 0, MAX_REJECTED_LINES - 1)
                pipe.hincrby(shared_state.counters, "rejected", len(rejected))
            pipe.execute()
            self.version, self._rewards_applied_at = version, time.monotonic()

    def _update_learner(self, lines: list[bytes]) -> list[bytes]:
        """Return the malformed lines, each prefixed with its reason."""
        rewards, rejected = defaultdict(list), []
        for line in lines:
            try:
                action, reward = self._parse_reward(line)
                rewards[action].append(reward)
            except ValueError as error:
                rejected.append(f"{error}\t".encode() + line[:MAX_LINE_BYTES])
        for action, values in rewards.items():
            self.learner.update(action, values, at=clock.get_timestamp())
        return rejected

    def _parse_reward(self, line: bytes) -> tuple[str, float]:
        fields = line.decode(errors="replace").split(",")
        if len(line) > MAX_LINE_BYTES or len(fields) != 2:
            raise ValueError("A reward must be pageID,reward")
        if (action := fields[0].strip()) not in self.learner.records:
            raise ValueError("The page is not one of the actions")
        try:
            reward = float(fields[1])
        except ValueError:
            raise ValueError("The reward is not a number") from None
        if not 0 <= reward <= MAX_REWARD:
            raise ValueError(f"A reward must be from 0 to {MAX_REWARD:g}")
        return action, reward
