"""Writes a lead to its HubSpot contact, without overwriting anything that someone else wrote."""

from collections.abc import Mapping

from django.db import transaction

from landing.delivery.exceptions import PermanentDeliveryError
from landing.delivery.lead_fields import map_fields
from landing.hubspot.client import CONTACTS, HubSpotClient, RejectedRequestError
from landing.hubspot.models import ContactLink
from landing.leads.models import Lead

# The properties that the integration creates in HubSpot: their lead field and label.
OWN_PROPERTIES = {
    "leadgen_campaign": ("campaign", "Landing page campaign"),
    "leadgen_variant": ("variant", "Landing page variant"),
    "leadgen_source": ("source", "Landing page source"),
}
# HubSpot's standard properties, and the answers that fill them unless the field mapping does.
_STANDARD_PROPERTIES = {
    "firstname": ("first_name", "firstname"),
    "lastname": ("last_name", "lastname"),
    "company": ("company",),
    "phone": ("phone",),
    "jobtitle": ("job_title", "jobtitle"),
}


def build_properties(lead: Lead, field_mapping: Mapping[str, str]) -> dict[str, str]:
    default_mapping = {f"answers.{key}": name for name, keys in _STANDARD_PROPERTIES.items() for key in keys}
    values = {}
    if "answers.name" not in field_mapping:
        values["firstname"], _, values["lastname"] = str(lead.answers.get("name", "")).strip().partition(" ")
    values |= map_fields({key: name for key, name in default_mapping.items() if key not in field_mapping}, lead)
    values |= map_fields({key: name for name, (key, _) in OWN_PROPERTIES.items()}, lead)
    values |= map_fields(field_mapping, lead)
    values.pop("email", None)  # It identifies the contact, and is never changed.
    texts = {name: str(value).lower() if isinstance(value, bool) else str(value) for name, value in values.items()}
    return {name: text for name, text in texts.items() if text}


def push_contact(client: HubSpotClient, lead: Lead, field_mapping: Mapping[str, str]) -> str:
    """Return the outcome for the log. It is idempotent."""
    properties = build_properties(lead, field_mapping)
    links = {link.contact_id: link for link in ContactLink.objects.filter(lead=lead.pk)} if lead.pk else {}
    # By id first, since the contact's address may have been edited.
    contacts = client.read_objects(CONTACTS, links, properties)
    contacts = contacts or client.read_objects(CONTACTS, [lead.normalized_email], properties, id_property="email")
    try:
        contact = contacts[0] if contacts else client.create_contact({"email": lead.normalized_email})
    except RejectedRequestError:
        raise PermanentDeliveryError("HubSpot rejected the email address.") from None
    written = links[contact["id"]].written_properties if contact["id"] in links else {}
    current = {name: contact["properties"].get(name) or "" for name in properties}
    changes = {name: value for name, value in properties.items() if value != current[name] == written.get(name, "")}
    rejected = _write_properties(client, contact["id"], changes) if changes else []
    written |= {
        name: value for name, value in properties.items() if value == current[name] or name in changes.keys() - rejected
    }
    with transaction.atomic():
        if lead.pk and Lead.objects.select_for_update(no_key=True).filter(pk=lead.pk).exists():  # It may be erased.
            defaults = {"written_properties": written}
            ContactLink.objects.update_or_create(lead=lead, contact_id=contact["id"], defaults=defaults)
    outcome = f"{'Updated' if contacts else 'Created'} the HubSpot contact {contact['id']}"
    if rejected:
        raise PermanentDeliveryError(f"{outcome}, but HubSpot rejected the name or value of: {', '.join(rejected)}.")
    return outcome


def _write_properties(client: HubSpotClient, contact_id: str, properties: Mapping[str, str]) -> list[str]:
    """Return the names that HubSpot rejected. One invalid property fails a request, so each is then sent alone."""
    try:
        client.update_contact(contact_id, properties)
    except RejectedRequestError:
        pass
    else:
        return []
    rejected = []
    for name in sorted(properties, key=OWN_PROPERTIES.__contains__):  # Creating a property needs a further scope.
        if name in OWN_PROPERTIES:
            client.create_contact_property(name, OWN_PROPERTIES[name][1])
        try:
            client.update_contact(contact_id, {name: properties[name]})
        except RejectedRequestError:
            rejected.append(name)
    return rejected
