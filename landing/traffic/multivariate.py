"""A scenario with one variant whose headline, subheadline and button are tested together."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
from django.db import transaction

from landing.campaigns import combinations
from landing.campaigns.models import Campaign
from landing.traffic import demos, runner
from landing.traffic.client import SimulationError
from landing.traffic.populations import Population

DEFAULT_VISITOR_COUNT = 8000
VARIANT_KEY = "page"
BASE_RATE = 0.08


class ScenarioElement(NamedTuple):
    id: str
    label: str
    multipliers: dict[str, float]  # of the conversion rate, by the text of each option after the page's own


ELEMENTS = (
    ScenarioElement("hero.headline", "Headline", {"Get more leads this quarter": 1.4, "Our latest publication": 0.7}),
    ScenarioElement("hero.subheadline", "Subheadline", {"A short read, free to download.": 1.0}),
    ScenarioElement("form.button", "Button", {"Send me my copy": 1.25}),
)


@transaction.atomic
def create_demo(campaign: Campaign) -> Campaign:
    runner.list_variant_keys(campaign)
    settings = {"goal": Campaign.Goal.LEADS, "learner": Campaign().learner, "learner_parameters": {}}
    demo = demos.create_scenario_demo(campaign, "Multivariate test (demo)", [VARIANT_KEY], **settings)
    variant = demo.variants.get()
    if (revision := variant.revision) is None or revision.is_external:
        raise SimulationError("This scenario needs a last variant that was made in the editor.")
    revision.elements = [
        {
            "id": element.id,
            "label": element.label,
            "options": [
                {"key": combinations.ORIGINAL, "label": getattr(revision, element.id.partition(".")[2]) or "None"},
                *(
                    {"key": key, "label": text, "value": text}
                    for key, text in zip("bc", element.multipliers, strict=False)
                ),
            ],
        }
        for element in ELEMENTS
    ]
    variant.name = "Landing page"
    variant.save()
    variant.add_revision(revision, reset_baseline=True)
    return demo


def build_population(visitor_count: int, seed: int | None) -> Population:
    """Its keys are page keys: the variant's key and the combination."""
    options = (zip("abc", [1.0, *element.multipliers.values()], strict=False) for element in ELEMENTS)
    rates = {}
    for chosen in product(*options):
        combination = "".join(key for key, _ in chosen).rstrip(combinations.ORIGINAL)
        rate = BASE_RATE * math.prod(multiplier for _, multiplier in chosen)
        rates[f"{VARIANT_KEY}.{combination}".rstrip(".")] = round(rate, 6)
    rng = np.random.default_rng(seed)
    return Population(rates, rng.random((visitor_count, 1)) < list(rates.values()), rng)
