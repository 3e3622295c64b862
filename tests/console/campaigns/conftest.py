import os

import pytest

from harness.campaigns import make_campaign

os.environ["LEADGEN_WEBHOOK_NETWORKS"] = "127.0.0.1"  # The shared stack posts to test_journey's local receiver.


@pytest.fixture
def variant(db, redis):
    return make_campaign(keys=["a"]).variants.get()
