import csv
import io
import re
import zipfile
from datetime import UTC, datetime
from itertools import batched
from unittest.mock import patch

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from harness.campaigns import make_campaign
from landing.access import roles
from landing.campaigns.models import Revision
from landing.leads import export, privacy, spreadsheets, workbooks
from landing.leads.models import Lead
from landing.pages.forms import HONEYPOT_FIELD
from tests.support.staff import signed_in
from tests.support.visitors import Visitor, process_pending_events

EXPORT = "/admin/leads/lead/export/"


def run_export_command(*arguments):
    out = io.StringIO()
    call_command("export_leads", "guide", *arguments, stdout=out, stderr=io.StringIO())
    return out.getvalue()


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def read_sheets(file):
    book = CalamineWorkbook.from_filelike(file)
    return [book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names]


def test_csv_suits_both_excel_and_a_program(campaign):
    visitor = Visitor(campaign).open("?utm_source=ads")
    visitor.submit("Zoe@example.com", name="Zoë", company="=SUM(A1)", phone="+44 20 7946 0000", news="on")
    visitor.download()
    text = run_export_command()
    [row] = parse_csv(text)
    assert text.startswith("\ufeff")
    expected = {"email": "Zoe@example.com", "name": "Zoë", "company": "'=SUM(A1)", "phone": "+44 20 7946 0000"}
    expected |= {"news": "yes", "utm_source": "ads", "downloads": "1", "variant": visitor.variant}
    assert {name: row[name] for name in expected} == expected
    assert datetime.fromisoformat(row["created_at"]) == Lead.objects.get().created_at.replace(microsecond=0)


@pytest.mark.parametrize("cell", ["+44 20 7946 0000", "+442079460000", "+1 (555) 010-0100", "a+b@example.com", "A-Z"])
def test_harmless_text_is_left_alone(cell):
    assert spreadsheets.escape_formula(cell) == cell


@given(st.text('=+-@;\t\n "A1(|', max_size=8), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_whichever_separator_the_spreadsheet_expects(answer, separator):
    text = spreadsheets.format_csv_header(["a", "b"]) + spreadsheets.format_csv_rows([["x"], [answer]])
    assert parse_csv(text)[0]["b"].replace("'", "") == answer
    for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator):
        for cell in map(str.strip, row):
            assert not cell.startswith(tuple("=+-@")) or re.fullmatch(r"\+1[ 1(-]*", cell)


def test_xlsx_keeps_every_answer_as_typed(campaign, tmp_path):
    typed = ["=SUM(A1)", "+44 20 7946 0000", "007", "Zoë <b>", "<r><t>&</r>", "https://example.com/", "{=A1}"]
    for number, company in enumerate(typed):
        Visitor(campaign).submit(f"p{number}@example.com", company=company)
    campaign.time_zone = "Asia/Tokyo"
    campaign.save()
    Lead.objects.update(created_at=datetime(2026, 3, 1, 20, 5, tzinfo=UTC))
    file = tmp_path / "leads.xlsx"
    run_export_command("--output", file)
    [[header, *rows]] = read_sheets(io.BytesIO(file.read_bytes()))
    assert [row[header.index("company")] for row in rows] == typed
    assert rows[0][header.index("created_at")] == datetime.fromisoformat("2026-03-02 05:05")
    assert b"<f>" not in zipfile.ZipFile(file).read("xl/worksheets/sheet1.xml")
    assert file.stat().st_mode & 0o077 == 0


@given(st.text('&<>_x01Ab"\x01\t\r\n é😀', max_size=10) | st.just("_x0041_"))
def test_xlsx_round_trips_any_text(text):
    workbooks.write_xlsx(["a", "b"], [[[text], [1]]], 1, file := io.BytesIO())
    assert read_sheets(io.BytesIO(file.getvalue())) == [[["a", "b"], [text, 1]]]


@pytest.mark.parametrize(("count", "lengths"), [(0, [0]), (3, [3]), (4, [3, 1]), (7, [3, 3, 1])])
def test_rows_past_the_limit_of_a_sheet_go_on_in_the_next(count, lengths):
    file = io.BytesIO()
    with patch.object(workbooks, "MAX_SHEET_ROWS", 4):
        workbooks.write_xlsx(["n"], ([batch] for batch in batched(range(count), 2, strict=False)), count, file)
    found = read_sheets(io.BytesIO(file.getvalue()))
    assert [(sheet[0], len(sheet) - 1) for sheet in found] == [(["n"], length) for length in lengths]
    assert [row[0] for sheet in found for row in sheet[1:]] == list(range(count))


def test_answers_of_old_revisions_are_kept_and_clash_with_no_column(db, redis):
    def build_fields(*names):
        return [{"name": name, "label": name, "kind": "text"} for name in ("email", *names)]

    campaign = make_campaign(keys=["a"], fields=build_fields("status", "answer_status"))
    Visitor(campaign).submit("ann@example.com", status="married", answer_status="busy")
    campaign.variants.get().add_revision(Revision(headline="New", fields=build_fields("id")), reset_baseline=True)
    process_pending_events()
    Visitor(campaign).submit("bob@example.com", id="7")
    columns = ["status", "answer_answer_status", "answer_status", "answer_id"]
    with patch.object(export, "BATCH_SIZE", 1):
        found = [[row[name] for name in columns] for row in parse_csv(run_export_command())]
    assert found == [["accepted", "married", "busy", ""], ["accepted", "", "", "7"]]


def test_the_command_leaves_out_held_leads_and_the_admin_exports_its_tab(campaign, editor, finish):
    Visitor(campaign).submit("ann@example.com")
    Visitor(campaign).submit("bob@example.com", **{HONEYPOT_FIELD: "x"})
    assert [row["status"] for row in parse_csv(run_export_command())] == ["accepted"]
    assert [row["status"] for row in parse_csv(run_export_command("--held"))] == ["accepted", "held"]
    for query, emails in [("?status__exact=held", ["bob@example.com"]), ("", ["ann@example.com", "bob@example.com"])]:
        job = finish(editor.post(EXPORT + query, {"format": "csv"}))
        assert [row["email"] for row in parse_csv(job.file.read().decode())] == emails
    assert "includes 1 lead held" in job.result["summary"]


def test_the_admins_export_follows_the_filter_and_is_private(campaign, editor, finish):
    Visitor(campaign).submit("ann@example.com")
    Visitor(campaign).submit("bob@example.com")
    link = finish(editor.post(f"{EXPORT}?q=bob", {"format": "xlsx"})).get_absolute_url() + "file/"
    [[header, *rows]] = read_sheets(io.BytesIO(b"".join(editor.get(link))))
    assert [row[header.index("email")] for row in rows] == ["bob@example.com"]
    assert signed_in("Editor", "colleague").get(link).status_code == 404
    roles.assign_role(editor.user, "Viewer")
    assert editor.get(link).status_code == 404


def test_a_person_erased_during_an_export_is_not_in_its_file(campaign, editor, finish):
    Visitor(campaign).submit("ann@example.com")
    Visitor(campaign).submit("bob@example.com")
    write = export.LeadTable.write

    def write_and_erase(*arguments):
        write(*arguments)
        if Lead.objects.count() == 2:
            privacy.erase_person("ann@example.com")

    with patch.object(export.LeadTable, "write", write_and_erase):
        job = finish(editor.post(EXPORT, {"format": "csv"}))
    assert [row["email"] for row in parse_csv(job.file.read().decode())] == ["bob@example.com"]


def test_the_command_says_what_is_wrong(campaign, tmp_path):
    with pytest.raises(CommandError, match="Name a file"):
        run_export_command("--format", "xlsx")
    with pytest.raises(CommandError, match="Could not write"):
        run_export_command("--output", tmp_path / "missing" / "leads.csv")


def test_the_sidebar_leads_back_to_ones_own_export(campaign, editor, finish):
    job = finish(editor.post("/admin/leads/lead/export/", {"format": "csv"}))
    assert job.get_absolute_url() in editor.get("/admin/leads/lead/").text
    assert job.get_absolute_url() not in signed_in("Admin").get("/admin/leads/lead/").text


CELLS = st.text('a1,"\r\n;=+ é') | st.sampled_from(["", "+44 20 1", "+1-555", "+1 2\n+3 4"])


@given(st.lists(st.tuples(CELLS, CELLS, st.integers()), min_size=1))
def test_csv_equals_that_of_the_standard_library(rows):
    actual = spreadsheets.format_csv_header(["a", "b", "c"]) + spreadsheets.format_csv_rows([*zip(*rows, strict=True)])
    escaped_rows = [[*map(spreadsheets.escape_formula, texts), number] for *texts, number in rows]
    csv.writer(expected := io.StringIO()).writerows([["\ufeffa", "b", "c"], *escaped_rows])
    assert actual == expected.getvalue()


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_several_processes_write_the_same_file_as_one(transactional_db, redis, monkeypatch):
    campaign = make_campaign()
    for number in range(7):
        Visitor(campaign).open(f"?utm_source=source{number}").submit(f"person{number}@example.com")
    campaign.leads.filter(email="person3@example.com").update(original_tags={})
    expected = run_export_command()
    sources = [(row["utm_source"], row["original_utm_source"]) for row in parse_csv(expected)]
    assert sources[2:4] == [("source2", "source2"), ("source3", "")]
    monkeypatch.setattr(export, "BATCH_SIZE", 2)
    monkeypatch.setattr(export, "MIN_PARALLEL_LEAD_COUNT", 0)
    assert run_export_command() == expected
