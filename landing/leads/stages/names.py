"""Maps the stage names of CRMs to stages."""

import re
from collections.abc import Iterable

from landing.leads.models import Stage, StageName

MAX_NAME_LENGTH = 200
MAX_NAMES_PER_IMPORT = 100  # More indicates a column or a field that holds something else.

# The default names of HubSpot, Salesforce and Pipedrive whose meaning does not depend on the team.
_DEFAULT_NAMES = {
    Stage.NEW: "new, lead, subscriber, open, open not contacted, not contacted, attempted to contact, unreviewed",
    Stage.QUALIFIED: "qualified, sales qualified lead, sales qualified, sql, opportunity, open deal, closed converted",
    Stage.DISQUALIFIED: "disqualified, unqualified, not qualified, closed not converted, junk, junk lead",
    Stage.WON: "won, closed won, customer, evangelist",
    Stage.LOST: "lost, closed lost",
}


def normalize_stage_name(name: str) -> str:
    """Return a key that is the same for "Closed Won", "closed_won" and "closedwon"."""
    return re.sub(r"[\s_\-–—.,:/\0]+", "", name.casefold())[:MAX_NAME_LENGTH]


_DEFAULT_STAGES = {
    normalize_stage_name(name): stage for stage, names in _DEFAULT_NAMES.items() for name in names.split(",")
}


def get_default_stage(name: str) -> str:
    return _DEFAULT_STAGES.get(normalize_stage_name(name), "")


def register_stage_names(names: Iterable[str]) -> dict[str, StageName]:
    """Return the mapping of each of `names`. An unknown name is stored as unmapped, for the user to map."""
    keys = {name: normalize_stage_name(name) for name in names}
    stored = StageName.objects.in_bulk(set(keys.values()), field_name="key")
    for name, key in keys.items():
        if key not in stored:
            defaults = {"label": name.replace("\0", "").strip()[:MAX_NAME_LENGTH], "stage": get_default_stage(name)}
            stored[key] = StageName.objects.get_or_create(key=key, defaults=defaults)[0]
    return {name: stored[key] for name, key in keys.items()}
