"""Schemathesis makes calls from the OpenAPI document, good and bad, and checks each answer against it."""

import pytest
import schemathesis
from django.core import signals
from django.core.handlers.wsgi import WSGIHandler
from django.db import close_old_connections
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode, checks

from landing.api.models import Scope
from tests.support.visitors import process_pending_events

CHECKS = [
    checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
    checks.negative_data_rejection,
]


@pytest.fixture
def known(api):
    """What no generator would guess, so that good calls get past the door."""
    values = {"campaign": "guide", "token": api.get_token(), "email": "ann@example.com", "answers": {}}
    api.post("leads", token=values["token"], email="bob@example.com")
    sale = {"id": "1", "date": timezone.localdate().isoformat(), "currency": "EUR", "emails": ["bob@example.com"]}
    assert api.post("sales", source="crm", sales=[sale]).json()["sales"][0]["matched"]
    process_pending_events()
    return values


@pytest.fixture
def document(known):
    signals.request_started.disconnect(close_old_connections)  # They would end the test's transaction.
    signals.request_finished.disconnect(close_old_connections)
    yield schemathesis.openapi.from_wsgi("/api/v1/openapi.json", WSGIHandler())
    signals.request_started.connect(close_old_connections)
    signals.request_finished.connect(close_old_connections)


def test_the_document_is_valid(document):
    document.validate()


@pytest.mark.parametrize("scope", Scope.values)
def test_answers_fit_the_document(api, known, document, scope):
    operation, statuses = document.find_operation_by_id(scope), set()

    @settings(max_examples=30, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
    @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode]))
    def call_api(case):
        if case.meta.generation.mode == GenerationMode.POSITIVE:
            for part in (case.body, case.path_parameters):
                if isinstance(part, dict):
                    part.update({name: known[name] for name in known.keys() & part.keys()})
        response = case.call_and_validate(headers={"Authorization": f"Bearer {api.secret}"}, checks=CHECKS)
        statuses.add(response.status_code)

    call_api()
    assert statuses & {200, 201} and 422 in statuses
