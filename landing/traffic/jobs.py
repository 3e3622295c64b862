"""A simulation as an RQ job."""

from django.conf import settings

from landing.campaigns.models import Campaign
from landing.jobs.exceptions import JobError
from landing.jobs.registry import register_job
from landing.jobs.services import Progress
from landing.optimization.variants import list_live_pages, list_variants
from landing.traffic import multivariate, populations, runner, three_winners
from landing.traffic.client import SimulationError
from landing.traffic.summary import format_summary, summarize_results


@register_job("traffic.simulate")
def simulate_traffic(
    progress: Progress, campaign_id: int, visitors: int, rates: list[str] | None, is_multivariate: bool = False
) -> dict[str, str]:
    """With no `rates`, the campaign is from the `create_demo` of `multivariate` or of `three_winners`."""
    campaign = Campaign.objects.get(pk=campaign_id)
    try:
        if is_multivariate:
            population = multivariate.build_population(visitors, seed=None)
        elif rates is None:
            population = three_winners.BuyerPopulation(campaign, visitors, seed=None)
        else:
            population = populations.build_steady_population(
                runner.list_variant_keys(campaign), rates, visitors, seed=None
            )
        results = runner.run_simulation(
            campaign, population, settings.DIRECT_URL, population.per_day, lambda n: progress(n, visitors)
        )
    except SimulationError as error:
        raise JobError(str(error)) from error
    summary = summarize_results(campaign, results)
    names = dict(campaign.variants.values_list("key", "name"))
    if is_multivariate:
        names = {page.key: page.label for page in list_live_pages(list_variants(campaign))}
    line = "{}: true rate {true_ctr:.1%}, measured {ctr:.1%}, {share:.0%} of the visitors, traffic now {weight:.0%}."
    lines = (line.format(names.get(row["key"], row["key"]), **row) for row in summary["variants"])
    return {"summary": "\n".join([format_summary(summary), *lines])}
