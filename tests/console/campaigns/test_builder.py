import pytest
from django.http import QueryDict
from hypothesis import given
from hypothesis import strategies as st

from landing.console.campaigns.forms.builder import FormBuilderField
from landing.pages.fields import FIELD_KINDS
from landing.pages.forms import RESERVED_NAMES
from tests.support.admin_forms import (
    AdminForm,
    build_field_rows,
    get_current_revision,
    open_editor,
)


def test_field_names_come_from_labels_and_survive_edits_and_clones(editor, variant):
    labels = ["Your name", "Company name", "Role", "Mobile number", "Ticket", "Email", "Größe", "会社", "役職"]
    assert open_editor(editor, variant).save(change="fix", **build_field_rows(*labels))
    names = [field["name"] for field in get_current_revision(variant).fields]
    assert names[:7] == ["email", "name", "company", "job_title", "phone", "ticket_2", "email_2"]

    copy = AdminForm(editor, editor.post(f"{variant.get_absolute_url()}clone/").url)
    assert copy.save(fields=copy.values["fields"][::-1], **{"fields-3-label": "Company Name:"})
    assert [field["name"] for field in variant.campaign.variants.last().revision.fields] == names[::-1]


@pytest.mark.parametrize(
    ("label", "column", "expected"),
    [
        ("Job title", "", "job_title"),
        ("Annual budget", "", "annual_budget"),
        ("Compan y", "", "company"),
        ("Firma", "company", "company"),
        ("Company", "account_name", "account_name"),
    ],
)
def test_a_new_question_gets_a_new_column_unless_the_editor_names_it(editor, variant, label, column, expected):
    open_editor(editor, variant).save(change="fix", **build_field_rows("Company"))
    assert open_editor(editor, variant).save(change="fix", **{"fields-2-label": label, "fields-2-column": column})
    assert get_current_revision(variant).fields[1]["name"] == expected


def test_steps_are_numbered_without_gaps_and_survive_an_unchanged_save(editor, variant):
    steps = {"fields-100-step": "3", "fields-101-step": "5"}
    assert open_editor(editor, variant).save(change="fix", **build_field_rows("Company", "Role") | steps)
    revision = get_current_revision(variant)
    assert [field.get("step") for field in revision.fields] == [None, 2, 3]
    assert open_editor(editor, variant).save()
    assert get_current_revision(variant) == revision


labels = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=80).filter(str.strip)


@given(
    st.lists(
        st.tuples(labels | st.sampled_from(["Email", "consent", "Phone"]), st.sampled_from(list(FIELD_KINDS))),
        max_size=8,
    )
)
def test_names_are_distinct_and_a_second_save_keeps_them(specs):
    def clean_rows(fields):
        data = QueryDict(mutable=True)
        for number, field in enumerate(fields):
            data.appendlist("f", str(number))
            data.update({f"f-{number}-{part}": field.get(part, "") for part in ("name", "label", "kind")})
            data[f"f-{number}-choices"] = "Yes"
        builder = FormBuilderField([field for field in fields if "name" in field])
        return builder.clean(builder.widget.value_from_datadict(data, {}, "f"))

    fields = clean_rows(
        [*({"label": label, "kind": kind} for label, kind in specs), {"name": "email", "label": "Mail"}]
    )
    names = [field["name"] for field in fields]
    assert len(set(names) - set(RESERVED_NAMES)) == len(names)
    assert fields[-1] == {"name": "email", "label": "Mail", "kind": "email", "required": True}
    assert clean_rows(fields[::-1]) == fields[::-1]
