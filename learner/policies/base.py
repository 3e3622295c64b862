"""The learners' base class: the public methods, their input validation, and each action's running totals."""

import copy
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from learner.histograms import Context, Histograms
from learner.inference.decision import Worth
from learner.inference.elements import Elements
from learner.inference.model import RewardModel
from learner.inference.recommendation import Recommendation, build_recommendation
from learner.inference.sufficient_statistics import OTHER_SEGMENT, get_segment_key
from learner.policies.parameters import Parameters, parse_parameters
from learner.stats.arrays import Floats
from learner.validation import validate_context, validate_elements, validate_rewards, validate_seconds, validate_worth

REVISION_COUNTS = np.array([-1.0, 1.0])  # One visitor is removed from the old reward and added to the new one.


@dataclass(frozen=True)
class Estimate:
    mean: float  # reward per visitor
    upper: float | None = None  # the upper confidence bound, if the learner ranks by one


@dataclass
class ActionRecord:
    """Running totals of one action's rewards. The field names are keys of the stored state."""

    count: float = 0
    total: float = 0
    squares: float = 0
    peak: float = 0
    notes: dict[str, float] = field(default_factory=dict)  # policy-specific state of the action

    @property
    def mean(self) -> float:
        return self.total / self.count if self.count else 0.0

    def add(self, rewards: Floats, counts: Floats) -> None:
        self.count += float(counts.sum())
        self.total += float(counts @ rewards)
        self.squares += float(counts @ rewards**2)
        self.peak = float(rewards.max(initial=self.peak))


class Learner(ABC):
    """Allocates visitors to actions. Subclasses implement `_compute_weights` and `_explain_weights`."""

    title: ClassVar[str]
    parameters: ClassVar[Parameters] = {}
    is_equal_split: ClassVar[bool] = False

    def __init__(
        self, actions: Iterable[str], seed: int | None = 0, elements: Elements | None = None, **parameters: Any
    ) -> None:
        self.settings = parse_parameters(self.parameters, parameters)
        if seed is not None and (not isinstance(seed, int | np.integer) or seed < 0):
            raise ValueError(f"The seed must be a whole number, 0 or more, not {seed!r}.")
        self.rng = np.random.default_rng(seed)
        self.rounds = 0  # decisions made
        self.records: dict[str, ActionRecord] = {}
        self.notes: dict[str, float] = {}  # policy-specific state that is not per action
        if isinstance(actions, str):
            raise ValueError(f"actions must be a list of names, not the text {actions!r}.")
        for name in actions:
            self._add_record(name)
        if not self.records:
            raise ValueError("A learner needs at least one action.")
        self.model = RewardModel(self.actions, validate_elements(elements))

    @property
    def actions(self) -> list[str]:
        return list(self.records)

    def add_action(self, name: str, options: Mapping[str, str] | None = None) -> None:
        """Make `name` live. `options` maps elements to its options, if it is a combination not yet in `elements`."""
        elements = validate_elements(None if options is None else {name: options})
        self._add_record(name)
        self.model.elements |= elements
        self.model.set_live_actions(self.actions)

    def remove_action(self, name: str) -> None:
        self._get_record(name)
        if len(self.records) == 1:
            raise ValueError(f"Cannot remove {name!r}: a learner needs at least one action.")
        del self.records[name]
        self.model.set_live_actions(self.actions)

    def set_worth(self, worth: Worth) -> None:
        """Set the mean and sd of the worth of one unit of each action's reward. An empty mapping resets it.

        It affects every learner's recommendation, and the default learner's weights.
        """
        self.model.set_worth(validate_worth(worth))

    def get_recommendation(self) -> Recommendation:
        """Return which action to keep, what that can cost, and how many more visitors the answer needs."""
        return build_recommendation(self.model, self.is_equal_split)

    def probabilities(self, context: Context | None = None) -> dict[str, float]:
        """Return each action's probability of being chosen next."""
        return dict(zip(self.records, self._compute_weights(validate_context(context)).tolist(), strict=True))

    def choose(self, context: Context | None = None) -> str:
        return self.choose_many(1, context)[0]

    def choose_many(self, n: int, context: Context | None = None) -> list[str]:
        """Sample the next `n` actions. Each counts as a round."""
        if n < 0:
            raise ValueError(f"Cannot make {n} decisions.")
        context, actions = validate_context(context), self.actions
        chosen: list[str] = []
        while len(chosen) < n:
            cumulative_weights = self._get_sampling_weights(context).cumsum()
            batch_size = min(n - len(chosen), self._count_stable_rounds())
            variates = self.rng.random(batch_size) * cumulative_weights[-1]
            chosen += [actions[index] for index in cumulative_weights.searchsorted(variates, "right").tolist()]
            self.rounds += batch_size
        return chosen

    def update(self, action: str, rewards: ArrayLike, context: Context | None = None, at: float | None = None) -> None:
        """Record one reward for each visitor assigned to `action`. `at` is the Unix time of their arrival."""
        record, values, context = self._get_record(action), validate_rewards(rewards), validate_context(context)
        validate_seconds("at", at)
        if values.size:
            counts = np.ones(values.size)
            self._observe_rewards(action, values, counts, context, at)
            record.add(values, counts)
            self.model.add_visitors(action, values, get_segment_key(context), at)

    def convert(
        self,
        action: str,
        reward: float,
        context: Context | None = None,
        at: float | None = None,
        delay: float | None = None,
        previous: float = 0,
    ) -> None:
        """Change a recorded visitor's reward from `previous` to `reward`, `delay` seconds after the arrival `at`."""
        record, values = self._get_record(action), validate_rewards([previous, reward])
        context = validate_context(context)
        validate_seconds("at", at)
        validate_seconds("delay", delay)
        if not record.count:
            raise ValueError(f"{action!r} has had no visitor who could convert. Give the visitor to update() first.")
        self._revise_reward(action, values, context, at, delay)
        record.add(values, REVISION_COUNTS)
        self.model.revise_reward(action, values, get_segment_key(context), at, delay)

    def load(self, histograms: Histograms, now: float) -> None:
        """Replace the learned state with `histograms`, as of the Unix time `now`."""
        validate_rewards(histograms.reward)
        validate_seconds("now", now)
        self.rounds, self.notes = int(histograms.count.sum()), {}
        self.model.load_histograms(histograms, now)
        totals = self.model.statistics.sums.sum(axis=(0, 1)).tolist()
        peaks = np.zeros(len(histograms.actions))
        np.maximum.at(peaks, histograms.action, histograms.reward * (histograms.count > 0))
        peak_by_action = dict(zip(histograms.actions, peaks.tolist(), strict=True))
        self.records = {
            name: ActionRecord(count, total, squares, peak_by_action.get(name, 0))
            for name, (count, total, squares) in zip(self.actions, totals, strict=False)
        }
        self._load_histograms(histograms, now)

    def estimates(self, context: Context | None = None) -> dict[str, Estimate]:
        return {name: Estimate(record.mean) for name, record in self.records.items()}

    def explain(self) -> str:
        """Explain the current weights in one to three sentences."""
        if len(self.records) == 1:
            return f"{self.actions[0]} is the only live variant, so it gets all the traffic."
        return self._explain_weights()

    def state(self) -> dict[str, Any]:
        """Return the learned state as JSON-serializable data."""
        return {
            "learner": type(self).__name__,
            "rounds": self.rounds,
            "random": self.rng.bit_generator.state,
            "records": [[name, asdict(record)] for name, record in self.records.items()],
            "notes": dict(self.notes),
            **self.model.get_state(),
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        """Load a `state()` of the same learner class, including its actions. Parameters are unchanged."""
        restored = copy.copy(self)  # so that an invalid state leaves `self` unchanged
        try:
            if state["learner"] != type(self).__name__:
                raise ValueError(f"it comes from {state['learner']}")
            restored._restore_state(copy.deepcopy(state))
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"This is not a state of {type(self).__name__}: {error}.") from error
        vars(self).update(vars(restored))

    @abstractmethod
    def _compute_weights(self, context: Context) -> Floats:
        """Return the probabilities, in the order of `actions`."""

    @abstractmethod
    def _explain_weights(self) -> str: ...

    def _get_sampling_weights(self, context: Context) -> Floats:
        return self._compute_weights(context)

    def _count_stable_rounds(self) -> int:
        """Return the number of rounds for which the weights stay valid without a new reward."""
        return sys.maxsize

    def _observe_rewards(
        self, action: str, rewards: Floats, counts: Floats, context: Context, at: float | None
    ) -> None:
        """Hook, called before `counts[i]` visitors with `rewards[i]` are added to the action's record."""
        return

    def _revise_reward(
        self, action: str, rewards: Floats, context: Context, at: float | None, delay: float | None
    ) -> None:
        """Hook, called before one visitor's reward changes from `rewards[0]` to `rewards[1]` in the record."""
        self._observe_rewards(action, rewards, REVISION_COUNTS, context, at)

    def _load_histograms(self, histograms: Histograms, now: float) -> None:
        """Hook, called after the records are set to the totals of `histograms`."""
        return

    def _add_record(self, name: str) -> None:
        if not isinstance(name, str) or not name:
            raise ValueError(f"An action's name must be text and not empty, not {name!r}.")
        if name in self.records:
            raise ValueError(f"There is already an action {name!r}.")
        self.records[name] = ActionRecord()

    def _restore_state(self, state: Mapping[str, Any]) -> None:
        self.rounds, self.notes = int(state["rounds"]), dict(state["notes"])
        self.rng = np.random.default_rng()
        self.rng.bit_generator.state = state["random"]
        self.records = {name: ActionRecord(**record) for name, record in state["records"]}
        self.model = RewardModel(self.actions, validate_elements(state.get("elements", self.model.elements)))
        self.set_worth(state.get("worth", {}))
        if "tally" in state:
            self.model.restore_state(state)
        else:  # Data format 1 stored it only for the default learner.
            for name, record in self.records.items():
                self.model.statistics.add(name, OTHER_SEGMENT, 0, (record.count, record.total, record.squares))

    def _get_record(self, action: str) -> ActionRecord:
        if not isinstance(action, str) or action not in self.records:
            raise ValueError(f"Unknown action {action!r}. Valid actions: {', '.join(self.records)}.")
        return self.records[action]

    def _get_column(self, name: str) -> Floats:
        """Return the attribute `name` of every record, in the order of `actions`."""
        return np.array([getattr(record, name) for record in self.records.values()], dtype=float)

    def _get_notes(self, name: str, default: float = 0) -> Floats:
        """Return the note `name` of every record, in the order of `actions`."""
        return np.array([record.notes.get(name, default) for record in self.records.values()], dtype=float)

    def _get_top_action(self) -> str:
        return self.actions[int(self._compute_weights({}).argmax())]
