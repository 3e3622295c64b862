class InvalidTransitionError(Exception):
    """A status change that is not allowed. The message is displayed to the user."""
