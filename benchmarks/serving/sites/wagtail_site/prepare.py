"""Give the home page a template and a second revision, and start a test between the two."""

import shutil

import django
from common import PAGES, SITE_DIRECTORY

if __name__ == "__main__":
    django.setup()
    from wagtail.models import Site
    from wagtail_ab_testing.models import AbTest

    page = Site.objects.get().root_page
    (SITE_DIRECTORY / page.template).parent.mkdir()
    shutil.copy(min(PAGES, key=lambda path: path.stat().st_size), SITE_DIRECTORY / page.template)
    page.save_revision().publish()
    page.refresh_from_db()
    page.title = "Another headline"
    revision = page.save_revision()
    AbTest.objects.create(page=page, variant_revision=revision, goal_event="visit-page", sample_size=10**9).start()
