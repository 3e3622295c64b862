"""Turn each campaign's webhook and sales notice into destinations, with the same secrets and waiting deliveries."""

from typing import Any

from django.db import migrations

from landing.delivery.transports.webhook import generate_signing_secret


def create_destinations(apps: Any, schema_editor: Any) -> None:
    destinations, deliveries = (apps.get_model("delivery", name).objects for name in ("Destination", "Delivery"))
    signing_secrets = dict(apps.get_model("delivery", "WebhookSecret").objects.values_list("campaign", "value"))
    webhook_ids, notices = {}, {}
    for campaign in apps.get_model("campaigns", "Campaign").objects.order_by("pk"):
        attached = []
        if campaign.webhook_url:
            secret = signing_secrets.get(campaign.pk) or generate_signing_secret()
            secrets = {"url": campaign.webhook_url, "signing_secret": secret}
            attached.append(destinations.create(name=f"Webhook of {campaign.slug}", kind="webhook", secrets=secrets))
            webhook_ids[campaign.pk] = attached[0].pk
        if recipients := campaign.notify.strip():
            if recipients not in notices:
                name, config = f"Sales team of {campaign.slug}", {"recipients": recipients}
                notices[recipients] = destinations.create(name=name, kind="notice", config=config)
            attached.append(notices[recipients])
        for destination in attached:
            destination.campaigns.add(campaign)
            deliveries.filter(lead__campaign=campaign, kind=destination.kind).update(destination=destination)
    for job in apps.get_model("jobs", "Job").objects.filter(kind__startswith="delivery."):
        job.arguments = {"destination_id": webhook_ids.get(job.arguments.get("campaign_id"), 0)}
        job.save(update_fields=["arguments"])


class Migration(migrations.Migration):
    dependencies = [("delivery", "0002_destinations"), ("jobs", "0002_job_kind")]

    operations = [migrations.RunPython(create_destinations)]
