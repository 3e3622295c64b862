_IRREGULAR_FLAGS = {"columns": "--column FIELD=HEADER", "ignored_columns": "--ignore-column HEADER"}


class ParseError(ValueError):
    """The file or an option is invalid or ambiguous.

    `option` names the `ParseOptions` attribute that resolves the error, if any. `message` omits the sentence about
    the command-line flag, for forms that show the error beside that option's field.
    """

    def __init__(self, message: str, *, line: int | None = None, value: str | None = None, option: str | None = None):
        if value is not None:
            message = f"{quote_value(value)} {message}"
        self.message = message if line is None else f"Line {line}: {message}"
        self.line = line
        self.value = value
        self.option = option
        flag = option and _IRREGULAR_FLAGS.get(option, f"--{option.replace('_', '-')}")
        super().__init__(f"{self.message} Set {flag}." if flag else self.message)


class CellError(Exception):
    """An invalid value, raised by code that does not know its line number."""

    def __init__(self, message: str, option: str | None = None):
        self.message = message
        self.option = option

    def with_location(self, line: int, value: str) -> ParseError:
        return ParseError(self.message, line=line, value=value, option=self.option)


def quote_value(value: str) -> str:
    """Truncate a cell's text and escape its control characters, for an error message."""
    return repr(value if len(value) <= 60 else value[:60] + "…")


def quote_values(values: list[str], limit: int = 30) -> str:
    suffix = f" and {len(values) - limit} more" if len(values) > limit else ""
    return ", ".join(map(quote_value, values[:limit])) + suffix
