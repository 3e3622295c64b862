"""Copy an experiment from its Redis into SQL, and back if that Redis has lost it."""

import logging

from django.utils import timezone

from landing.queues.models import Experiment
from landing.queues.state import SharedState

logger = logging.getLogger(__name__)

MAX_REPORTED_LINES = 10  # malformed lines on the dashboard


def get_or_create_experiment(shared_state: SharedState) -> Experiment:
    config = shared_state.config
    name = f"{config.host}:{config.port}/{config.name}"
    return Experiment.objects.get_or_create(name=name, defaults={"title": config.event_queue})[0]


def save_snapshot(shared_state: SharedState, experiment: Experiment) -> None:
    shared_state.initialize_state(experiment.state or shared_state.config.build_learner().state(), experiment.counts)
    (learner, version), counts = shared_state.load_learner(), shared_state.get_counts()
    if version is None:
        return
    lines = [
        line.decode(errors="replace").replace("\0", "")
        for line in shared_state.redis.lrange(shared_state.rejected, 0, MAX_REPORTED_LINES - 1)
    ]
    rejected = [line.split("\t", 1) for line in lines]
    if rejected and (new_count := counts.get("rejected", 0) - experiment.counts.get("rejected", 0)) > 0:
        logger.warning(
            "Rejected %s malformed lines in %s. The last: %s", new_count, shared_state.rejected, rejected[0][0]
        )

    weights, estimates = learner.probabilities(), learner.estimates()
    actions = [
        {
            "name": name,
            "decisions": counts.get(f"action:{name}", 0),
            "rewards": round(record.count),
            "mean": estimates[name].mean,
            "upper": estimates[name].upper,
            "weight": weights[name],
        }
        for name, record in learner.records.items()
    ]
    experiment.report = {"learner": learner.title, "why": learner.explain(), "actions": actions, "rejected": rejected}
    experiment.state, experiment.counts, experiment.seen_at = learner.state(), counts, timezone.now()
    experiment.save()
