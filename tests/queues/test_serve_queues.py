from collections import Counter

import psutil
import pytest

from harness.avenir import PROPERTIES, run_queue_server, run_redis_server
from harness.stack import Stack, wait_until
from landing.queues import properties, snapshots
from landing.queues.server import Server


@pytest.fixture(scope="module")
def server():
    with run_redis_server() as client:
        yield client


@pytest.fixture
def client(server):
    server.flushall()
    return server


@pytest.fixture
def write_properties(tmp_path, client):
    def write_file(learner="intervalEstimator", threads=1, more=""):
        path = tmp_path / "avenir.properties"
        path.write_text(PROPERTIES.format(port=client.port, learner=learner, threads=threads) + more)
        return path

    return write_file


def start_server(path):
    server = Server(properties.read_config(path))
    snapshots.save_snapshot(server.shared_state, snapshots.get_or_create_experiment(server.shared_state))
    return server


def drain_queues(client, *servers):
    while client.llen("eventQueue") or client.llen("rewardQueue"):
        for server in servers:
            server.process_batch()
    return [line.decode().split(",") for line in client.rpop("actionQueue", 10**6) or []]


def push_rewards(client, times=40):
    client.lpush("rewardQueue", *["page1,30", "page2,50", "page3,80"] * times)


def push_events(client, count):
    client.lpush("eventQueue", *(f"s{number},{number}" for number in range(count)))


@pytest.mark.parametrize("learner", [*properties.AVENIR_IDS, "interval_estimate"])
def test_every_learner_answers_in_order_and_favours_the_best(db, client, write_properties, learner):
    server = start_server(write_properties(learner))
    for _ in range(10):
        push_rewards(client, 10)
        push_events(client, 200)
        answers = drain_queues(client, server)
    assert [session for session, _ in answers] == [f"s{number}" for number in range(200)]
    assert Counter(action for _, action in answers).most_common(1)[0][0] == "page3"


def test_a_malformed_line_is_set_aside_with_its_reason(db, client, write_properties, admin_client):
    server = start_server(write_properties())
    client.lpush("eventQueue", "first,1", "no round", b"\xff\0,x", "x" * 5000 + ",1", " last , 2\r\n")
    client.lpush("rewardQueue", "page1,7", "page9,1", "page1,nan", "page1,<b>", "", " page1 , 8.5 ")
    assert [session.strip() for session, _ in drain_queues(client, server)] == ["first", "last"]
    assert (server.learner.records["page1"].total, client.llen(server.shared_state.rejected)) == (15.5, 7)
    snapshots.save_snapshot(server.shared_state, snapshots.get_or_create_experiment(server.shared_state))
    page = admin_client.get("/admin/experiments/").text
    assert "The reward is not a number: <code>page1,&lt;b&gt;</code>" in page


def test_what_was_learned_outlives_an_emptied_redis_and_a_new_action(db, client, write_properties):
    server = start_server(write_properties())
    push_rewards(client)
    drain_queues(client, server)
    snapshots.save_snapshot(server.shared_state, snapshots.get_or_create_experiment(server.shared_state))
    client.flushall()
    learner, _ = start_server(
        write_properties(more="reinforcement.learrner.actions=page3,page4")
    ).shared_state.load_learner()
    assert {name: record.count for name, record in learner.records.items()} == {"page3": 40, "page4": 0}


def test_processes_that_are_killed_lose_nothing_and_repeat_nothing(client, write_properties, tmp_path):
    path, environment = write_properties(threads=3), Stack(tmp_path / "home").environment
    shared = Server(properties.read_config(path)).shared_state
    with run_queue_server(path, environment) as process:
        assert "debug.on" in process.banner
        parent = psutil.Process(process.pid)
        for child in wait_until(lambda: len(children := parent.children()) == 3 and children):
            push_events(client, 20_000)
            push_rewards(client, 5000)
            child.kill()
        push_events(client, 20_000)
        process.kill()
    with run_queue_server(path, environment) as process:
        wait_until(lambda: not client.llen("eventQueue") and not client.llen("rewardQueue"))
    assert process.returncode == 0
    assert set(Counter(session for session, _ in drain_queues(client)).values()) == {4}
    assert shared.get_counts()["rounds"] == 80_000
    assert [record.count for record in shared.load_learner()[0].records.values()] == [15_000] * 3


def test_properties_as_they_are_written(write_properties):
    config = properties.read_config(write_properties(threads=2, more="confidence.limit : 80  \r\n! old\nalpha=0.1\n"))
    assert (config.learner, config.processes) == ("interval_estimate_classic", 2)
    assert config.build_learner().settings["confidence_limit"] == 80
    assert config.ignored == ("debug.on", "alpha")


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("reinforcement.learrner.type=guess", "Valid ids: intervalEstimator"),
        ("reinforcement.learner.type=softMax", "two spellings"),
        ("bin.width=wide", "bin_width must be a number"),
        ("redis.server.port=none", "redis.server.port must be"),
        ("reinforcement.learrner.actions=", "actions is missing"),
        ("redis.action.queue=eventQueue", "three different names"),
    ],
)
def test_a_bad_property_is_named(write_properties, more, message):
    with pytest.raises(ValueError, match=message):
        properties.read_config(write_properties(more=more))
