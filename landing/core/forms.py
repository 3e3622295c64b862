"""Form fields that several apps share."""

from django import forms


def build_search_field(placeholder: str) -> forms.CharField:
    widget = forms.SearchInput({"placeholder": placeholder})
    return forms.CharField(label="Search", max_length=300, required=False, widget=widget)
