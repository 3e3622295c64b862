"""A stand-in for HubSpot's CRM API on loopback. Paths and required fields follow its OpenAPI documents for 2026-09."""

import json
import re
import threading
import uuid
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

TOKEN = "pat-test-token"
CONTACTS, DEALS = "0-1", "0-3"


class ApiError(Exception):
    def __init__(self, status, category):
        self.status, self.category = status, category


def require_fields(body, *names):
    if not all(name in body for name in names):
        raise ApiError(400, "VALIDATION_ERROR")


def format_time(at):
    return at.isoformat(timespec="milliseconds").replace("+00:00", "Z")


class HubSpot:
    def __init__(self):
        self.objects = {CONTACTS: {}, DEALS: {}}
        self.deal_contacts = {}
        self.contact_properties = {"email", "firstname", "lastname", "company", "phone", "jobtitle"}
        self.failures = {}  # by a part of the path: an HTTP status, or an error category for a partial batch failure
        self._ids = count(101)

    def save_object(self, object_type, object_id=None, at=None, **properties):
        """Create or edit an object, as a user of HubSpot would. Return its id."""
        object_id, at = object_id or str(next(self._ids)), at or datetime.now(UTC)
        item = self.objects[object_type].setdefault(object_id, {"created_at": at, "properties": {}, "history": {}})
        item["updated_at"] = datetime.now(UTC)
        item["properties"] |= properties
        for name, value in properties.items():
            change = {"value": value, "timestamp": format_time(at), "sourceType": "CRM_UI"}
            item["history"].setdefault(name, []).insert(0, change)
        return object_id

    def find_contact_id(self, email):
        return next((pk for pk, item in self.objects[CONTACTS].items() if item["properties"]["email"] == email), None)

    def handle_request(self, path, body):
        failure = next((failure for part, failure in self.failures.items() if part in path), None)
        if isinstance(failure, int):
            raise ApiError(failure, "RATE_LIMITS" if failure == 429 else "ERROR")
        if failure:
            return self._build_batch([], [failure])
        if path == f"/crm/properties/2026-09/{CONTACTS}":
            require_fields(body, "name", "label", "groupName", "type", "fieldType")
            if body["name"] in self.contact_properties:
                raise ApiError(409, "OBJECT_ALREADY_EXISTS")
            self.contact_properties.add(body["name"])
            return 201, body
        if path == f"/crm/associations/2026-09/{DEALS}/{CONTACTS}/batch/read":
            ids = [item["id"] for item in body["inputs"]]
            results = [
                {"from": {"id": pk}, "to": [{"toObjectId": int(to), "associationTypes": []} for to in contact_ids]}
                for pk in ids
                if (contact_ids := self.deal_contacts.get(pk))
            ]
            return self._build_batch(results, ["OBJECT_NOT_FOUND"] * (len(ids) - len(results)))
        if not (match := re.fullmatch(r"/crm/objects/2026-09/(0-[13])(|/search|/batch/read|/batch/update)", path)):
            raise ApiError(404, "OBJECT_NOT_FOUND")
        handlers = {
            "": self._create_object,
            "/search": self._search_objects,
            "/batch/read": self._read_objects,
            "/batch/update": self._update_objects,
        }
        return handlers[match[2]](match[1], body)

    def _validate_properties(self, properties):
        if not all(name in self.contact_properties and isinstance(value, str) for name, value in properties.items()):
            raise ApiError(400, "VALIDATION_ERROR")

    def _create_object(self, object_type, body):
        require_fields(body, "properties", "associations")
        self._validate_properties(body["properties"])
        if self.find_contact_id(body["properties"]["email"]):
            raise ApiError(409, "CONFLICT")
        object_id = self.save_object(object_type, lifecyclestage="lead", **body["properties"])
        return 201, self._serialize_object(object_type, object_id, body["properties"])

    def _update_objects(self, object_type, body):
        for item in body["inputs"]:
            self._validate_properties(item["properties"])
        ids = [self.save_object(object_type, item["id"], **item["properties"]) for item in body["inputs"]]
        return self._build_batch([self._serialize_object(object_type, pk) for pk in ids], [])

    def _read_objects(self, object_type, body):
        require_fields(body, "inputs", "properties", "propertiesWithHistory")
        if len(body["inputs"]) > (50 if body["propertiesWithHistory"] else 100):
            raise ApiError(400, "VALIDATION_ERROR")
        ids = [self.find_contact_id(item["id"]) if body.get("idProperty") else item["id"] for item in body["inputs"]]
        results = [
            self._serialize_object(object_type, pk, body["properties"], body["propertiesWithHistory"])
            for pk in ids
            if pk in self.objects[object_type]
        ]
        return self._build_batch(results, ["OBJECT_NOT_FOUND"] * (len(ids) - len(results)))

    def _search_objects(self, object_type, body):
        require_fields(body, "after", "filterGroups", "limit", "properties", "sorts")
        start, end = int(body["after"]), int(body["after"]) + body["limit"]
        if body["limit"] > 200 or end > 10_000:
            raise ApiError(400, "VALIDATION_ERROR")
        bounds = {
            (item["propertyName"], item["operator"]): int(item["value"]) for item in body["filterGroups"][0]["filters"]
        }
        since = bounds["lastmodifieddate" if object_type == CONTACTS else "hs_lastmodifieddate", "GTE"] / 1000
        ids = [
            pk
            for pk, item in self.objects[object_type].items()
            if item["updated_at"].timestamp() >= since and int(pk) > bounds["hs_object_id", "GT"]
        ]
        results = [self._serialize_object(object_type, pk, body["properties"]) for pk in ids[start:end]]
        paging = {"paging": {"next": {"after": str(end)}}} if end < len(ids) else {}
        return 200, {"total": len(ids), "results": results} | paging

    def _serialize_object(self, object_type, object_id, properties=(), history=()):
        item = self.objects[object_type][object_id]
        return {
            "id": object_id,
            "archived": False,
            "createdAt": format_time(item["created_at"]),
            "updatedAt": format_time(item["updated_at"]),
            "properties": {name: item["properties"].get(name) for name in properties},
            "propertiesWithHistory": {name: item["history"].get(name, []) for name in history},
        }

    def _build_batch(self, results, error_categories):
        now = format_time(datetime.now(UTC))
        body = {"status": "COMPLETE", "startedAt": now, "completedAt": now, "results": results}
        details = {"status": "error", "message": "Failed", "context": {}, "errors": [], "links": {}}
        errors = [details | {"category": category} for category in error_categories]
        return (207, body | {"errors": errors, "numErrors": len(errors)}) if errors else (200, body)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            if self.headers["Authorization"] != f"Bearer {TOKEN}":
                raise ApiError(401, "INVALID_AUTHENTICATION")
            status, body = self.server.hubspot.handle_request(self.path, request)
        except ApiError as error:
            status, body = error.status, {"category": error.category, "correlationId": str(uuid.uuid4()), "message": ""}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@contextmanager
def run_hubspot():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.hubspot = hubspot = HubSpot()
        hubspot.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield hubspot
        server.shutdown()
