"""The kinds of value that a section holds. Every value is a string, except that of `Items`, and may be empty."""

import re
from typing import Any, ClassVar

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator

from landing.pages import images, videos
from landing.pages.icons import ICONS

type Errors = dict[str, str]  # messages by the dotted path of the value, such as "a1b2c3.items.0.url"

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class Field:
    control: ClassVar[str]  # the editor's control for it

    def __init__(self, label: str, *, default: Any = "", help_text: str = "") -> None:
        self.label, self.default, self.help_text = label, default, help_text

    def describe(self) -> dict[str, Any]:
        """Return the JSON from which the editor builds its control."""
        return {"control": self.control, "label": self.label, "default": self.default, "help": self.help_text}

    def clean(self, value: Any, path: str, errors: Errors) -> Any:
        """Return the value to store. If it is invalid, add to `errors` and return one that is safe to preview."""
        try:
            if not isinstance(value, str | None) or _UNSTORABLE.search(value or ""):
                raise ValidationError("This has a character that cannot be stored. Please type it again.")
            return self.clean_text((value or "").replace("\r\n", "\n").strip())
        except ValidationError as error:
            errors[path] = error.messages[0]
            return self.clean_text("")

    def clean_text(self, text: str) -> str:
        raise NotImplementedError


def clean_values(fields: dict[str, Field], values: dict[str, Any], path: str, errors: Errors) -> dict[str, Any]:
    return {name: field.clean(values.get(name), f"{path}.{name}", errors) for name, field in fields.items()}


class Text(Field):
    control = "text"
    max_length = 200

    def clean_text(self, text: str) -> str:
        if len(text) > self.max_length:
            raise ValidationError(f"This has {len(text):,} characters. The limit is {self.max_length:,}.")
        return text


class LongText(Text):
    control = "textarea"
    max_length = 1000


class Markdown(Text):
    control = "markdown"
    max_length = 10_000


class Link(Text):
    """A web URL, an email address or a phone number, with or without its scheme."""

    control = "link"
    max_length = 2000

    def clean_text(self, text: str) -> str:
        if not super().clean_text(text):
            return ""
        if match := re.fullmatch(r"(?:mailto:)?([^\s@:/]+@[^\s@/?]+\.[^\s@/?]+(?:\?\S*)?)", text, re.IGNORECASE):
            return f"mailto:{match[1]}"
        if match := re.fullmatch(r"(?:tel:)?(\+?[0-9 ()/-]{5,25})", text, re.IGNORECASE):
            return "tel:" + re.sub(r"\(0\)|[^+0-9]", "", match[1])
        url = text if re.match(r"[a-zA-Z]+://", text) else f"https://{text}"
        URLValidator(["http", "https"], message="Please enter a URL, an email address or a phone number.")(url)
        return url


class VideoLink(Link):
    def clean_text(self, text: str) -> str:
        url = super().clean_text(text)
        if url and not videos.find_player(url):
            raise ValidationError("Please paste the URL of one video on YouTube, Vimeo or Wistia.")
        return url


class Image(Field):
    control = "image"

    def clean_text(self, text: str) -> str:
        if text and not images.is_image_name(text):
            raise ValidationError("Please choose an image from the library.")
        return text


class Choice(Field):
    """The first choice is the default."""

    control = "choice"

    def __init__(self, label: str, choices: dict[str, str], default: str = "") -> None:
        super().__init__(label, default=default or next(iter(choices)))
        self.choices = choices

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"choices": self.choices}

    def clean_text(self, text: str) -> str:
        if text and text not in self.choices:
            raise ValidationError("Please choose one of the options.")
        return text or self.default


class Icon(Choice):
    control = "icon"

    def __init__(self, label: str = "Icon") -> None:
        super().__init__(label, ICONS)


class Items(Field):
    """A list of up to `max_count` records, each with `fields`. `noun` names one of them."""

    control = "items"

    def __init__(self, noun: str, fields: dict[str, Field], max_count: int = 12, initial_count: int = 3) -> None:
        item = {name: field.default for name, field in fields.items()}
        super().__init__(noun, default=[item] * initial_count)
        self.fields, self.max_count = fields, max_count

    def describe(self) -> dict[str, Any]:
        fields = {name: field.describe() for name, field in self.fields.items()}
        return super().describe() | {"fields": fields, "maxCount": self.max_count}

    def clean(self, value: Any, path: str, errors: Errors) -> list[dict[str, Any]]:
        items = value or []
        if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
            errors[path] = "This list could not be read."
            return []
        if len(items) > self.max_count:
            errors[path] = f"This list has {len(items)} entries. The limit is {self.max_count}."
        return [
            clean_values(self.fields, item, f"{path}.{index}", errors)
            for index, item in enumerate(items[: self.max_count])
        ]
