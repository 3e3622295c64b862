"""Redis, and the two kinds of worker that it feeds."""

from urllib.parse import quote, urlsplit

from redis.connection import parse_url

from leadgen.home import env, get_redis_socket_path, read_service_url

PRIVATE_REDIS = not env.str("REDIS_URL", "")
REDIS_URL: str = f"unix://{quote(str(get_redis_socket_path()))}" if PRIVATE_REDIS else read_service_url("REDIS_URL")
REDIS_TIMEOUT = 2  # seconds; a frozen Redis hangs instead of refusing

CELERY_BROKER_URL = REDIS_URL.replace("unix://", "redis+socket://").replace("?db=", "?virtual_host=")
if REDIS_URL.startswith("rediss://"):
    # By default kombu checks no certificate, and it understands fewer URL options than redis-py does.
    _tls_options = {name: value for name, value in parse_url(REDIS_URL).items() if name.startswith("ssl_")}
    CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": "required", "ssl_check_hostname": True} | _tls_options
    CELERY_BROKER_URL = urlsplit(REDIS_URL)._replace(path=f"/{parse_url(REDIS_URL).get('db', 0)}", query="").geturl()
CELERY_BROKER_TRANSPORT_OPTIONS = {
    "socket_timeout": REDIS_TIMEOUT,
    "socket_connect_timeout": REDIS_TIMEOUT,
    "max_retries": 0,
}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
# Tasks carry no data. Each one looks for work in SQL or in the stream, and the schedule repeats it, so
# a message that is lost, late or doubled does no harm, and none needs a retry or a late acknowledgement.
CELERY_TASK_PUBLISH_RETRY = False
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True  # There are none; unset, Celery warns of them.
CELERY_TASK_IGNORE_RESULT = True
CELERY_RESULT_EXPIRES = None  # Otherwise Celery schedules a cleanup of its own, on the system clock.
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_BEAT_SCHEDULER = "leadgen.launcher.scheduler:Scheduler"
CELERY_DB_REUSE_MAX = 100_000  # tasks; unset, Celery opens a database connection for each
# Counting has a queue to itself: a slow mail server or a long sweep never holds up the weights.
CELERY_TASK_ROUTES = {
    "landing.alerts.tasks.record_counting_heartbeat": {"queue": "counting"},
    "landing.optimization.tasks.process_events": {"queue": "counting"},
}
CELERY_TASK_DEFAULT_QUEUE = "chores"

# RQ stores the dotted path of `run_job` in each entry. If that function moves, rename the queue: SQL refills it.
RQ_QUEUES = {"jobs": {"URL": REDIS_URL, "DEFAULT_TIMEOUT": 6 * 3600}}
RQ = {"WORKER_CLASS": "landing.jobs.worker.Worker"}
RQ_SHOW_ADMIN_LINK = False
