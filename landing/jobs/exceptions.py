class JobError(Exception):
    """A failure whose message is for the job's owner. `leads_to` is the text and URL of a link to show with it."""

    def __init__(self, message: str, leads_to: tuple[str, str] | None = None) -> None:
        super().__init__(message)
        self.leads_to = leads_to
