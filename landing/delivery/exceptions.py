class DeliveryError(Exception):
    """An attempt failed, and will be retried. The message goes into the delivery log, so it must hold no secret."""


class PermanentDeliveryError(DeliveryError):
    """A retry cannot succeed."""


class DestinationGoneError(PermanentDeliveryError):
    """The receiver accepts no more messages, so the destination is switched off."""


class ThrottledError(DeliveryError):
    """The receiver is overloaded, so all of the destination's deliveries wait."""

    def __init__(self, message: str, retry_after_seconds: float | None = None) -> None:
        super().__init__(message)
        self.retry_after_seconds = retry_after_seconds


class PartialDeliveryError(DeliveryError):
    """Only `pending_recipients` are retried."""

    def __init__(self, message: str, pending_recipients: list[str]) -> None:
        super().__init__(message)
        self.pending_recipients = pending_recipients
