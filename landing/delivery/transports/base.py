from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

from django import forms

from landing.delivery.events import Event


@dataclass
class Transport(ABC):
    """Sends events to one destination. The queue, the retries, the log and the screens are shared."""

    kind: ClassVar[str]  # stored; at most 10 characters
    label: ClassVar[str]
    form_class: ClassVar[type[forms.Form]]  # Its cleaned data becomes `config`, or `secrets` for `secret_fields`.
    secret_fields: ClassVar[tuple[str, ...]] = ()
    supports_field_mapping: ClassVar[bool] = False
    has_signing_secret: ClassVar[bool] = False
    uses_smtp: ClassVar[bool] = False
    supports_text: ClassVar[bool] = False  # whether it implements `send_text`
    receives_leads: ClassVar[bool] = True  # If False, it gets only the events of `services.queue_payload`.

    config: dict[str, Any]
    secrets: dict[str, Any] = field(repr=False)
    field_mapping: dict[str, str]

    @abstractmethod
    def send_event(self, event: Event) -> str:
        """Return the outcome for the log, or raise a `DeliveryError`."""

    def send_text(self, subject: str, text: str) -> str:
        """Send a plain-text message now, such as an alert. It is neither queued nor logged."""
        raise NotImplementedError

    @abstractmethod
    def describe_target(self) -> str:
        """Return where the events go, without any secret."""
