"""The live campaigns, their rendered pages and their weights, cached in each web process.

A page view reads only this cache. A thread refreshes it, and it keeps its contents while SQL or Redis is down.
"""

import random
import secrets
import threading
from bisect import bisect
from collections import deque
from collections.abc import Mapping
from functools import cached_property
from itertools import accumulate
from typing import Any

from landing.campaigns import combinations
from landing.campaigns.models import Campaign, Revision, Variant
from landing.optimization import weights
from landing.pages import rendering
from landing.pages.forms import LeadForm
from landing.pages.personalization import PageTemplate
from landing.rewards import segments
from landing.serving.redirects import RedirectTarget
from landing.serving.responses import PageHeaders, build_page_headers

MAX_RENDERED_PAGES = 1024  # in a process, about 40 KB each; the one that was rendered first is dropped
PAGES_PER_PRERENDER = 4

_rendered_pages: deque[CachedPage] = deque()


class CachedPage:
    def __init__(self, revision: Revision) -> None:
        self.revision, self.revision_id = revision, revision.pk
        self.action = revision.action
        self.redirect = RedirectTarget(revision.url) if revision.url else None

    @cached_property
    def rendered(self) -> tuple[PageTemplate, PageHeaders]:
        """The page with slots for the token and the URL's values, and its headers."""
        _rendered_pages.append(self)
        if len(_rendered_pages) > MAX_RENDERED_PAGES:
            _rendered_pages.popleft().__dict__.pop("rendered", None)
        placeholder, form = secrets.token_hex(), LeadForm(self.revision)
        document = rendering.render_landing_page(self.revision, placeholder, form, query=None)
        return PageTemplate(document.html, form, placeholder), build_page_headers(document.headers)


class CachedCampaign:
    """A live campaign, with one page for each live combination of each live variant."""

    def __init__(self, campaign: Campaign, snapshot: weights.WeightsSnapshot | None) -> None:
        self.campaign = campaign
        variants = campaign.variants.filter(status=Variant.Status.LIVE).select_related("revision__uploaded_page")
        self.pages: dict[str, CachedPage] = {}
        self._pages_by_content: dict[tuple[str, str], CachedPage] = {}  # by variant id and combination
        for variant in variants:
            if variant.revision:
                variant.revision.variant = variant
                for combination in combinations.list_live_combinations(variant.revision):
                    page = CachedPage(combinations.apply_combination(variant.revision, combination))
                    self.pages[page.action] = self._pages_by_content[str(variant.pk), combination] = page
        self.set_weights(snapshot)

    def set_weights(self, snapshot: weights.WeightsSnapshot | None) -> None:
        distributions = {}
        for segment in segments.ALL:
            shares = weights.normalize_weights(
                list(self.pages), snapshot.by_segment.get(segment, {}) if snapshot else {}
            )
            choices = [(page, share) for page, share in zip(self.pages.values(), shares, strict=True) if share > 0]
            distributions[segment] = (choices, list(accumulate(share for _, share in choices))[:-1])
        self._distributions, self.snapshot = distributions, snapshot

    def draw_page(self, segment: str, draw: float | None = None) -> tuple[CachedPage, float]:
        """Return a page and its probability. `draw` is uniform on [0, 1), and random if None."""
        choices, thresholds = self._distributions[segment]
        return choices[bisect(thresholds, random.random() if draw is None else draw)]

    def get_sticky_page(self, action: str) -> CachedPage | None:
        """The page for a visitor who was shown `action` before, if that variant and combination are live."""
        content = action.partition(".")[0], combinations.parse_combination(action)
        return self._pages_by_content.get(content)


class CampaignCache:
    def __init__(self) -> None:
        self.by_path: dict[str, CachedCampaign] = {}
        self.published_by_slug: dict[str, Campaign] = {}  # with those that have ended
        self._campaigns_by_host: dict[str, Campaign] = {}  # of any status
        self._campaigns: dict[int, Campaign] = {}
        self.is_loaded = False
        self._by_id: dict[int, CachedCampaign] = {}
        self._new_pages: deque[CachedPage] = deque(maxlen=MAX_RENDERED_PAGES // 4)
        self._lock = threading.Lock()

    def refresh(self) -> None:
        """Reload the campaigns whose `cache_version` has changed."""
        with self._lock:
            versions = dict(Campaign.objects.order_by().values_list("pk", "cache_version"))
            campaigns = {pk: old for pk, old in self._campaigns.items() if versions.get(pk) == old.cache_version}
            if self.is_loaded and len(campaigns) == len(versions) == len(self._campaigns):
                return
            live = {pk: cached for pk, cached in self._by_id.items() if pk in campaigns}
            for campaign in Campaign.objects.filter(pk__in=versions.keys() - campaigns.keys()):
                campaigns[campaign.pk] = campaign
                if campaign.status == Campaign.Status.LIVE:
                    old = self._by_id.get(campaign.pk)
                    live[campaign.pk] = CachedCampaign(campaign, old.snapshot if old else None)
                    self._new_pages += [page for page in live[campaign.pk].pages.values() if not page.redirect]
            self._campaigns, self._by_id = campaigns, live
            self.by_path = {f"/{cached.campaign.slug}/": cached for cached in live.values() if cached.pages}
            self._campaigns_by_host = {campaign.host: campaign for campaign in campaigns.values() if campaign.host}
            self.published_by_slug = {
                campaign.slug: campaign for campaign in campaigns.values() if campaign.status != Campaign.Status.DRAFT
            }
            self.is_loaded = True

    def get_host_owner(self, meta: Mapping[str, Any]) -> Campaign | None:
        """Return the campaign whose own host name the request is for, whatever its status."""
        if not self._campaigns_by_host:
            return None
        return self._campaigns_by_host.get(meta.get("HTTP_HOST", "").partition(":")[0].lower().removesuffix("."))

    def refresh_weights(self) -> None:
        for pk, version in weights.get_versions().items():
            cached_campaign = self._by_id.get(pk)
            if cached_campaign and (cached_campaign.snapshot is None or cached_campaign.snapshot.version != version):
                cached_campaign.set_weights(weights.get_snapshot(pk) or cached_campaign.snapshot)

    def prerender_pages(self) -> None:
        """Render some of the new pages ahead of their first view, which would hold up the event loop."""
        for _ in range(min(PAGES_PER_PRERENDER, len(self._new_pages))):
            self._new_pages.pop().rendered  # noqa: B018

    def find_by_slug(self, slug: str) -> CachedCampaign | None:
        """Look in the cache, and then in SQL for a campaign that has just gone live."""
        if f"/{slug}/" not in self.by_path:
            self.refresh()
        return self.by_path.get(f"/{slug}/")


campaign_cache = CampaignCache()
