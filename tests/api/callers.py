import json

from django.test import Client

from landing.api.models import Key, Scope
from landing.api.outputs import Error
from landing.api.responses import ERROR_CODES
from landing.api.routes import api as routes

OPERATIONS = [
    (method.upper(), path.format(campaign="guide"), operation["operationId"])
    for path, methods in routes.get_openapi_schema(path_prefix="/")["paths"].items()
    for method, operation in methods.items()
]


class Caller:
    """Another system's server."""

    def __init__(self, secret=None):
        self.secret = secret
        self.client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {secret}"} if secret else {})

    @classmethod
    def with_key(cls, scopes=Scope.values, campaigns=()):
        return cls(Key(name="Test", scopes=list(scopes)).issue_secret(campaigns))

    def send_request(self, path, body, method="POST", **meta):
        return self.client.generic(method, f"/api/v1/{path}", body, "application/json", **meta)

    def post(self, path, **fields):
        return self.send_request(path, json.dumps(fields))

    def get_figures(self, campaign="guide"):
        return self.client.get(f"/api/v1/campaigns/{campaign}/figures")

    def request_decision(self, visitor="ann", campaign="guide", **context):
        response = self.post("decide", campaign=campaign, visitor=visitor, context=context)
        assert response.status_code == 200, response.text
        return response.json()

    def get_token(self, *arguments, **context):
        return self.request_decision(*arguments, **context)["token"]


def assert_api_error(response, status):
    """The fields that an error names, once it has the status and the documented shape."""
    assert (response.status_code, response["Content-Type"]) == (status, "application/json"), response.text
    error = Error.model_validate_json(response.content).error
    assert error.code == ERROR_CODES[status]
    return [error.field for error in error.fields]
