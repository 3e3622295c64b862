"""Off-policy evaluation on a campaign's logged visits. See docs/verdict.md."""

from learner.replay.evaluation import Replay, replay_action, replay_equal_split, replay_learner
from learner.replay.visit_log import VisitLog

__all__ = ["Replay", "VisitLog", "replay_action", "replay_equal_split", "replay_learner"]
