"""The Django project: settings, URLs, the Celery app and the process launcher."""

import atexit
import gc
import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "leadgen.settings")
# The learner's matrices are tiny: a BLAS thread pool would only take CPU time from the web server.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Celery would run Django's checks in each worker, and they load the whole admin.
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")

# By default the collector looks for cycles after every 700 new objects, which takes a fifth of a start or of a batch
# of visits, and it looks at every object once more on exit.
gc.set_threshold(50_000)
atexit.register(gc.freeze)
