from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser
from redis import RedisError

from landing.core.commands import Command as Base
from landing.operations.bootstrap import apply_migrations
from landing.queues import pool, properties, snapshots
from landing.queues.state import SharedState


class Command(Base):
    help = "Answer avenir's Redis queues, as its properties file describes them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--properties", required=True, type=Path, dest="path", metavar="FILE")
        parser.add_argument("--reset", action="store_true", help="forget what this experiment has learned")

    def handle(self, path: Path, reset: bool, **options: Any) -> None:
        try:
            config = properties.read_config(path)
        except (OSError, ValueError) as error:
            raise CommandError(f"{path}: {error}") from error
        if config.ignored:
            self.stdout.write(f"Ignored keys: {', '.join(map(ascii, config.ignored))}")

        apply_migrations()
        shared = SharedState(config)
        try:
            shared.redis.ping()
            if reset:
                snapshots.get_or_create_experiment(shared).delete()
                shared.delete_keys()
            experiment = snapshots.get_or_create_experiment(shared)
            snapshots.save_snapshot(shared, experiment)
        except RedisError as error:
            raise CommandError(f"Redis at {config.host}:{config.port} does not answer: {error}") from error
        self.stdout.write(f"Answering {config.event_queue} with {config.learner}. Processes: {config.processes}.")
        self.stdout.flush()
        pool.run_pool(shared, experiment)
