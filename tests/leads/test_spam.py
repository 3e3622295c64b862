import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

from django.db import connection
from django.test import Client

from harness.web import DESKTOP, parse_hidden_fields
from landing.leads import spam
from landing.leads.models import Lead
from landing.leads.services import release_lead
from landing.operations.consistency import check_aggregates
from landing.pages.forms import HONEYPOT_FIELD
from tests.support.visitors import Visitor, get_totals, process_pending_events


def post_email(visitor, email):
    """As a script would: it does not wait for the thank-you page."""
    assert (
        visitor.client.post(visitor.path, parse_hidden_fields(visitor.page.text) | {"email": email}).status_code == 303
    )


def get_statuses():
    return list(Lead.objects.order_by("pk").values_list("status", flat=True))


def test_a_script_that_posts_one_form_500_times_is_held_and_earns_nothing(campaign):
    script = Visitor(campaign).open()
    for number in range(500):
        post_email(script, f"fake{number}@example.com")
    process_pending_events()
    assert get_statuses() == ["held"] * 500
    assert get_totals(campaign) == (0, 0, 0)


def test_a_script_that_fetches_a_fresh_form_each_time_loses_what_it_had_earned(campaign):
    with patch("time.time", return_value=time.time()):  # Each submit is fast, however slow this machine is.
        for number in range(100):
            post_email(Visitor(campaign, REMOTE_ADDR=f"2001:db8::{number + 1}").open(), f"fake{number}@example.com")
            if number == 30:
                process_pending_events()
                assert get_totals(campaign)[1] == 31
    Visitor(campaign, REMOTE_ADDR="192.0.2.1").submit()
    process_pending_events()
    assert get_statuses() == ["held"] * 100 + ["accepted"]
    assert get_totals(campaign) == (1, 1, 0)
    assert not check_aggregates(campaign)


def test_an_office_behind_one_address_is_not_spam(campaign):
    staff = [Visitor(campaign, REMOTE_ADDR="192.0.2.7").open() for _ in range(200)]
    with patch("time.time", return_value=time.time() + 20):
        for number, person in enumerate(staff):
            post_email(person, f"person{number}@example.com")
    assert get_statuses() == ["accepted"] * 200


def test_a_flood_takes_the_earlier_leads_even_if_the_count_jumps_past_the_limit(campaign):
    script = Visitor(campaign).open()
    with patch.object(spam, "MAX_PER_VISITOR", 100):  # as if these had arrived together, each unseen by the others
        for number in range(8):
            post_email(script, f"fake{number}@example.com")
    post_email(script, "last@example.com")
    assert get_statuses() == ["held"] * 9


def test_a_flood_sent_in_parallel_is_held_whole(transactional_db, campaign):
    script = Visitor(campaign).open()

    def send_request(number):
        form = parse_hidden_fields(script.page.text) | {"email": f"fake{number}@example.com"}
        try:
            return Client(HTTP_USER_AGENT=DESKTOP).post(script.path, form).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(send_request, range(24))) == {303}
    process_pending_events()
    assert get_statuses() == ["held"] * 24
    assert get_totals(campaign) == (0, 0, 0)


def test_a_released_lead_is_not_held_again_when_the_flood_goes_on(campaign):
    script = Visitor(campaign).open()
    for number in range(7):
        post_email(script, f"fake{number}@example.com")
    release_lead(Lead.objects.earliest("pk"))
    post_email(script, "last@example.com")
    assert get_statuses() == ["accepted"] + ["held"] * 7


def test_a_lead_whose_password_manager_filled_the_trap_is_kept_and_can_be_released(campaign, editor):
    visitor = Visitor(campaign)
    visitor.submit(**{HONEYPOT_FIELD: "Ann"})
    assert visitor.download().status_code == 200
    process_pending_events()
    assert (get_statuses(), get_totals(campaign)) == (["held"], (0, 0, 0))

    for decision, status, counted in [("release", "accepted", 1), ("spam", "spam", 0), ("release", "accepted", 1)]:
        for _ in range(2):
            editor.post("/admin/leads/lead/review/", {"decision": decision, "lead": Lead.objects.get().pk})
        process_pending_events()
        assert (get_statuses(), get_totals(campaign)) == ([status], (counted, counted, counted))
    assert not check_aggregates(campaign)


def test_no_table_holds_an_ip_address(campaign, client, caplog):
    address = "192.0.2.77"
    visitor = Visitor(campaign, REMOTE_ADDR=address)
    visitor.submit()
    visitor.download()
    client.post("/admin/login/", {"username": "nobody", "password": "wrong"}, REMOTE_ADDR=address)
    process_pending_events()
    with connection.cursor() as cursor:
        tables = {}
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            tables[table] = cursor.fetchall()
    assert tables["axes_accessattempt"] and tables["leads_spamsignal"]
    assert address not in f"{tables} {caplog.text}"
