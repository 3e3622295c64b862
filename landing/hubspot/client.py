"""The parts of HubSpot's CRM API, version 2026-09, that the integration uses."""

import json
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import batched
from typing import Any

from django.conf import settings

from landing.delivery.exceptions import DeliveryError, ThrottledError
lazy from landing.delivery.http_client import post_json

API_VERSION = "2026-09"
CONTACTS, DEALS = "0-1", "0-3"  # object type ids

SEARCH_PAGE_SIZE = 200
SEARCH_INTERVAL_SECONDS = 0.25  # An account may search four times a second.
BATCH_SIZE = 100
HISTORY_BATCH_SIZE = 50
RATE_LIMIT_WINDOW_SECONDS = 10  # HubSpot's 429 need not have a Retry-After.
MAX_RESPONSE_BYTES = 32 * 2**20

_MODIFIED_PROPERTIES = {CONTACTS: "lastmodifieddate", DEALS: "hs_lastmodifieddate"}

type CrmObject = dict[str, Any]  # with "id" and "properties"


class RejectedRequestError(DeliveryError):
    """HubSpot answered 400: a property or a value is invalid."""


class ConflictError(DeliveryError):
    """HubSpot answered 409: the object exists already."""


class HubSpotClient:
    def __init__(self, token: str) -> None:
        self._token = token

    def search_modified(
        self, object_type: str, since: float, after_id: str, properties: Sequence[str]
    ) -> tuple[list[CrmObject], bool]:
        """Return a page of the objects modified from the Unix time `since`, and whether more follow.

        Pages continue from `after_id`, not from a cursor: a search ends at 10,000 results, and edits shift its offsets.
        """
        time.sleep(SEARCH_INTERVAL_SECONDS)
        filters = [
            {"propertyName": _MODIFIED_PROPERTIES[object_type], "operator": "GTE", "value": str(int(since * 1000))},
            {"propertyName": "hs_object_id", "operator": "GT", "value": after_id},
        ]
        body = {
            "filterGroups": [{"filters": filters}],
            "sorts": ["hs_object_id"],
            "properties": properties,
            "limit": SEARCH_PAGE_SIZE,
            "after": "0",
        }
        page = self._post_json(f"objects/{API_VERSION}/{object_type}/search", body)
        return page["results"], bool(page["results"] and page.get("paging", {}).get("next"))

    def read_objects(
        self,
        object_type: str,
        ids: Iterable[str],
        properties: Collection[str] = (),
        history: Collection[str] = (),
        id_property: str | None = None,
    ) -> list[CrmObject]:
        """Objects that do not exist are left out."""
        objects = []
        for batch in batched(ids, HISTORY_BATCH_SIZE if history else BATCH_SIZE, strict=False):
            body: dict[str, Any] = {"inputs": [{"id": value} for value in batch], "properties": list(properties)}
            body |= {"propertiesWithHistory": list(history)} | ({"idProperty": id_property} if id_property else {})
            objects += self._post_batch(f"objects/{API_VERSION}/{object_type}/batch/read", body, may_be_missing=True)
        return objects

    def read_deal_contact_ids(self, deal_ids: Iterable[str]) -> dict[str, list[str]]:
        contact_ids: dict[str, list[str]] = defaultdict(list)
        inputs = [{"id": deal_id} for deal_id in deal_ids]
        while inputs:
            body, inputs = {"inputs": inputs[:BATCH_SIZE]}, inputs[BATCH_SIZE:]
            path = f"associations/{API_VERSION}/{DEALS}/{CONTACTS}/batch/read"
            for result in self._post_batch(path, body, may_be_missing=True):
                contact_ids[result["from"]["id"]] += [str(item["toObjectId"]) for item in result["to"]]
                if next_page := result.get("paging", {}).get("next"):
                    inputs.append({"id": result["from"]["id"], "after": next_page["after"]})
        return contact_ids

    def create_contact(self, properties: Mapping[str, str]) -> CrmObject:
        return self._post_json(f"objects/{API_VERSION}/{CONTACTS}", {"properties": properties, "associations": []})

    def update_contact(self, contact_id: str, properties: Mapping[str, str]) -> None:
        body = {"inputs": [{"id": contact_id, "properties": properties}]}
        self._post_batch(f"objects/{API_VERSION}/{CONTACTS}/batch/update", body)

    def create_contact_property(self, name: str, label: str) -> None:
        body = {"name": name, "label": label, "groupName": "contactinformation", "type": "string", "fieldType": "text"}
        with suppress(ConflictError):
            self._post_json(f"properties/{API_VERSION}/{CONTACTS}", body)

    def _post_batch(self, path: str, body: object, *, may_be_missing: bool = False) -> list[Any]:
        """A batch can succeed in part, with HTTP 207 and an `errors` list."""
        response = self._post_json(path, body)
        for error in response.get("errors", ()):
            if not (may_be_missing and error.get("category") == "OBJECT_NOT_FOUND"):
                error_class = RejectedRequestError if error.get("category") == "VALIDATION_ERROR" else DeliveryError
                raise error_class(f"HubSpot failed for a part of a batch: {_describe_category(error)}.")
        return list(response["results"])

    def _post_json(self, path: str, body: object) -> dict[str, Any]:
        headers = {"Authorization": f"Bearer {self._token}"}
        response = post_json(f"{settings.HUBSPOT_URL}/crm/{path}", json.dumps(body), headers, MAX_RESPONSE_BYTES)
        match response.status:
            case 400:
                raise RejectedRequestError("HubSpot rejected the request as invalid.")
            case 401:
                raise DeliveryError("HubSpot did not accept the access token.")
            case 403:
                raise DeliveryError("The HubSpot app lacks one of the required scopes.")
            case 409:
                raise ConflictError("The contact was created in HubSpot at the same moment.")
            case 429 if not response.retry_after:
                raise ThrottledError("HubSpot's rate limit was reached.", RATE_LIMIT_WINDOW_SECONDS)
        response.check_status()
        try:
            return dict(json.loads(response.body))
        except ValueError, TypeError:
            raise DeliveryError("HubSpot's response was not JSON.") from None


def _describe_category(error: Mapping[str, Any]) -> str:
    """The error's message is not used, since it can quote personal data."""
    return str(error.get("category", "unknown")).replace("_", " ").lower()
