from django.db import transaction

from landing.campaigns.models import Campaign, Revision
from landing.core import clock
from landing.core.formatting import format_count
from landing.core.throttling import iterate_throttled_batches
from landing.delivery import selectors, services
from landing.delivery.events import Event, EventType
from landing.delivery.exceptions import DeliveryError
from landing.delivery.lead_fields import matches_filters
from landing.delivery.lead_mails import get_mail_text, send_mail_text
from landing.delivery.models import Delivery, Destination
from landing.jobs.exceptions import JobError
from landing.jobs.registry import register_job
from landing.jobs.services import Progress
from landing.leads.models import Lead
from landing.leads.serializers import RELATED_FIELDS
from landing.rewards import segments

BATCH_SIZE = 500
TEST_EMAIL = "test@example.com"
_TEST_ANSWERS = {"email": TEST_EMAIL, "phone": "+1 202 555 0100", "checkbox": True}


def _get_destination(pk: int) -> Destination:
    if destination := Destination.objects.filter(pk=pk).first():
        return destination
    raise JobError("The destination was deleted.")


@register_job("delivery.send_test_lead")
def send_test_lead(progress: Progress, destination_id: int) -> dict[str, str]:
    """The lead is not stored. It answers every variant's fields, since tools map only the fields they have seen."""
    destination = _get_destination(destination_id)
    revisions = list(Revision.objects.filter(current_of__campaign__destinations=destination).order_by("pk"))
    if not revisions:
        raise JobError("Attach a campaign that has a variant first: the test lead is made from its form.")
    fields = [field for revision in revisions for field in revision.fields if field["name"] != "email"]
    lead = Lead(
        campaign=revisions[0].variant.campaign,
        revision=revisions[0],
        email=TEST_EMAIL,
        normalized_email=TEST_EMAIL,
        answers={item["name"]: _TEST_ANSWERS.get(item["kind"], item.get("choices", ["Test"])[0]) for item in fields},
        tags={"utm_source": "test", "utm_medium": "test", "utm_campaign": "test"},
        segment=segments.ALL[0],
        is_simulated=True,
        created_at=clock.get_datetime(),
    )
    try:
        outcome = destination.transport.send_event(Event(EventType.TEST, lead))
    except DeliveryError as error:
        raise JobError(f"The test lead did not arrive. {error}") from error
    return {"summary": f"The test lead {TEST_EMAIL} arrived: {outcome}."}


@register_job("delivery.send_test_mail")
def send_test_mail(progress: Progress, campaign_id: int, mail_kind: str, recipient: str) -> dict[str, str]:
    """Its button leads to the campaign's page, since there is no lead."""
    campaign = Campaign.objects.get(pk=campaign_id)
    revision = selectors.get_sample_revision(campaign)
    text = get_mail_text(mail_kind, campaign, revision, campaign.mail_texts.get(mail_kind, {}))
    try:
        return {"summary": f"{send_mail_text(mail_kind, text, campaign, revision, recipient, campaign.url)}."}
    except DeliveryError as error:
        raise JobError(f"The test mail was not sent. {error}") from error


@register_job("delivery.queue_earlier_leads")
def queue_earlier_leads(progress: Progress, destination_id: int) -> dict[str, str]:
    unsent = selectors.get_unsent_leads(_get_destination(destination_id), Lead.objects.all())
    pks, queued_count = list(unsent.order_by("pk").values_list("pk", flat=True)), 0
    for index, batch in enumerate(iterate_throttled_batches(pks, BATCH_SIZE)):
        with transaction.atomic():
            # The lock keeps a second run of this job from queueing the same leads.
            for destination in Destination.objects.select_for_update(no_key=True).filter(pk=destination_id):
                unsent = selectors.get_unsent_leads(destination, Lead.objects.filter(pk__in=batch))
                leads = unsent.select_related(*RELATED_FIELDS).order_by("pk")
                matching = [lead for lead in leads if matches_filters(destination.filters, lead)]
                Delivery.objects.bulk_create(services.build_delivery(destination, lead) for lead in matching)
                queued_count += len(matching)
        progress(index * BATCH_SIZE, len(pks))
    return {"summary": f"Queued {format_count(queued_count, 'lead')}."}
