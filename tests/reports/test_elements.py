"""A variant with elements: its weights, its recommendation and its report."""

import time

import pytest

from landing.optimization import weights
from landing.optimization.services import update_weights
from landing.traffic import multivariate
from tests.reports.factories import add_aggregate_rows, analyze_campaign, run_stats
from tests.support.results_screen import fetch_page, get_results_url, get_text
from tests.support.staff import signed_in

VISITORS_PER_COMBINATION = 1000
COPIES = 100  # enough for two tied combinations to be ready


@pytest.fixture
def demo(campaign):
    """Each combination of the multivariate scenario has converted at exactly its true rate."""
    demo = multivariate.create_demo(campaign)
    baseline_action, at = demo.variants.get().revision.action, time.time() - 7200
    for key, rate in multivariate.build_population(1, 0).rates.items():
        action, lead_count = (
            key.replace(multivariate.VARIANT_KEY, baseline_action),
            round(rate * VISITORS_PER_COMBINATION),
        )
        stages = [1] * lead_count + [0] * (VISITORS_PER_COMBINATION - lead_count)
        add_aggregate_rows(
            demo, [(at, action, "desktop/direct", stage, 0.0, 1 / 12, stage or None) for stage in stages], COPIES
        )
    return demo


def test_each_option_gets_its_lift_and_the_variant_the_sum_of_its_combinations(demo):
    update_weights(demo, time.time())
    report = analyze_campaign(demo)
    headline, subheadline, button = report.elements
    assert [option.key for option in headline.options] == ["b", "a", "c"]
    assert headline.options[0].lift.low < 1.4 / (1.4 * 0.7) ** (1 / 3) - 1 < headline.options[0].lift.high
    assert (headline.matters, subheadline.matters, button.matters) == (True, False, True)
    assert report.recommendation.combination in ("bab", "bbb")
    assert report.best_combinations[0].options["Button"] == "Send me my copy"
    [variant] = report.variants
    assert (variant.visitors, variant.weight, variant.chance_best) == pytest.approx((1_200_000, 1, 1))
    published = weights.get_snapshot(demo.pk).overall
    assert max(published, key=published.get).endswith(f".{report.recommendation.combination}")
    assert "Best combination: Landing page (Headline B" in run_stats(demo.slug)
    assert sum(row.visitors for row in analyze_campaign(demo, by="variant").breakdown) == 1_200_000


def test_fixing_an_element_loses_no_result_and_promoting_ends_the_test(demo):
    analyze_campaign(demo)
    editor, url = signed_in("Editor"), get_results_url(demo)

    def submit_form(selector):
        form = fetch_page(editor, url).select_one(selector)
        editor.post(form["action"], {field["name"]: field["value"] for field in form.select("[name]")})
        return analyze_campaign(demo)

    report = submit_form("[data-element='hero.headline'] form")
    assert [element.label for element in report.elements] == ["Subheadline", "Button"]
    assert (report.totals.visitors, report.elements[1].matters) == (1_200_000, True)
    report = submit_form(".db-recommendation form")
    assert report.recommendation.status == "ended"
    assert "Button B) gets all the traffic" in get_text(fetch_page(editor, url).select_one("[data-recommendation]"))
