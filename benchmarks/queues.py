"""`python -m benchmarks.queues`: decisions a second from a full avenir queue, and the round trip when it is idle."""

import statistics
import tempfile
import time
from pathlib import Path

import psutil

from harness.avenir import PROPERTIES, run_queue_server, run_redis_server
from harness.stack import Stack
from landing.queues.properties import AVENIR_IDS

EVENT_COUNT = 200_000
ROUND_TRIP_COUNT = 2000
REWARDS = ["page1,30", "page2,60", "page3,80"]


def measure_throughput(client) -> float:
    """With one reward for every 50 events, as avenir's client sends."""
    pipe = client.pipeline()
    pipe.lpush("rewardQueue", *REWARDS * (EVENT_COUNT // 150))
    pipe.lpush("eventQueue", *(f"session{number},{number}" for number in range(EVENT_COUNT)))
    pipe.time()
    seconds, microseconds = pipe.execute()[-1]
    while client.llen("actionQueue") < EVENT_COUNT:
        time.sleep(0.01)
    return EVENT_COUNT / (time.time() - seconds - microseconds / 1e6)


def measure_round_trip(client) -> float:
    client.delete("actionQueue")
    times = []
    for number in range(ROUND_TRIP_COUNT):
        if number % 50 == 0:
            client.lpush("rewardQueue", REWARDS[number % 3])
        start = time.perf_counter()
        client.lpush("eventQueue", f"session{number},{number}")
        client.brpop("actionQueue")
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    psutil.Process().cpu_affinity([0])  # Redis, the server and this client all share it.
    print("| learner | decisions a second | median round trip, ms |\n|---|---:|---:|")
    with tempfile.TemporaryDirectory() as directory, run_redis_server() as client:
        path = Path(directory) / "avenir.properties"
        for learner in [*dict.fromkeys(AVENIR_IDS.values()), "interval_estimate"]:
            client.flushall()
            path.write_text(PROPERTIES.format(port=client.port, learner=learner, threads=1))
            with run_queue_server(path, Stack(Path(directory) / "home").environment):
                print(
                    f"| {learner} | {measure_throughput(client):,.0f} | {1000 * measure_round_trip(client):.2f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
