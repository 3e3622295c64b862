import random

import phonenumbers
import pytest

from landing.leads.phone_grouping import group_international_number

pytestmark = pytest.mark.unit


def test_it_agrees_with_the_library_in_every_country():
    rng, grouped_count = random.Random(0), 0
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        example = phonenumbers.format_number(phonenumbers.example_number(region), phonenumbers.PhoneNumberFormat.E164)
        for _ in range(20):
            kept_count = rng.randrange(2, len(example))
            added_digits = rng.choices("0123456789", k=len(example) - kept_count + rng.choice([-1, 0, 0, 1]))
            text = example[:kept_count] + rng.choice(["", " ", "-", "/"]) + "".join(added_digits)
            if grouped := group_international_number(text):
                number = phonenumbers.parse(text)
                assert phonenumbers.is_possible_number(number)
                assert grouped == phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.INTERNATIONAL)
                grouped_count += 1
    assert grouped_count > 2000
