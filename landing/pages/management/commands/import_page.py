from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management.base import CommandError, CommandParser
from django.core.validators import validate_slug
from django.db import transaction

from landing.campaigns import services
from landing.campaigns.commands import get_campaign_by_slug
from landing.campaigns.exceptions import InvalidTransitionError
from landing.campaigns.models import Campaign, Revision, Variant
from landing.core.commands import Command as Base
from landing.pages.external import build_external_revision
from landing.pages.uploaded.services import apply_page, describe_findings, store_page


class Command(Base):
    help = "Make an HTML file or a zip a variant, or its next revision. Scripts and outside sites are allowed."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("campaign", help="the campaign's address, such as whitepaper")
        parser.add_argument("file", type=Path, metavar="FILE", help=".html or .zip")
        parser.add_argument("--variant", required=True, metavar="KEY")
        parser.add_argument("--live", action="store_true", help="put the variant live, and publish a draft campaign")
        parser.add_argument("--entry", default="", metavar="PATH", help="the page in the zip (default: index.html)")
        parser.add_argument("--no-scripts", action="store_true", help="remove the page's scripts")
        parser.add_argument("--new-idea", action="store_true", help="count the variant's results from zero")

    def handle(self, campaign: str, file: Path, variant: str, **options: Any) -> None:
        target = get_campaign_by_slug(campaign)
        try:
            validate_slug(variant if len(variant) <= 60 else "")
        except ValidationError:
            raise CommandError("--variant takes up to 60 letters, digits, hyphens and underscores.") from None
        try:
            with file.open("rb") as upload:
                page = store_page(upload, file.name, options["entry"])
            existing = target.variants.filter(key=variant).first()
            previous = existing.revision if existing else None
            revision = previous if previous and previous.uploaded_page_id else build_external_revision(target)
            revision.author = ""
            # The results of a built page or a URL say nothing about an upload.
            is_new_idea = options["new_idea"] or revision is not previous
            apply_page(revision, page, origins=page.findings["origins"], allows_scripts=not options["no_scripts"])
            with transaction.atomic():
                saved = _save_revision(target, existing, variant, revision, is_new_idea)
                if options["live"]:
                    _set_live(target, saved)
        except OSError as error:
            raise CommandError(f"Could not read {file}: {error.strerror}") from error
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        except InvalidTransitionError as error:
            raise CommandError(error) from error
        self.stdout.write(f"{saved.key}: revision {revision.number}, {saved.status}.")
        self.stdout.write("\n".join(describe_findings(revision)))
        if origins := revision.external["origins"]:
            self.stdout.write(f"It may load from: {', '.join(origins)}.")


def _save_revision(
    campaign: Campaign, variant: Variant | None, key: str, revision: Revision, is_new_idea: bool
) -> Variant:
    if variant is None:
        variant = services.add_variant(campaign, key, revision)
        variant.key = key
        variant.save(update_fields=["key"])
    else:
        with services.lock_campaign(campaign, variant):
            variant.add_revision(revision, reset_baseline=is_new_idea and variant.status != Variant.Status.DRAFT)
    return variant


def _set_live(campaign: Campaign, variant: Variant) -> None:
    if campaign.status == Campaign.Status.DRAFT:
        services.publish_campaign(campaign)
    services.resume_variant(variant)
