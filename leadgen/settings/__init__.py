"""Django's settings, one topic a module. docs/settings.md lists the variables that they read."""

from leadgen.settings.admin import *  # noqa: F403
from leadgen.settings.apps import *  # noqa: F403
from leadgen.settings.delivery import *  # noqa: F403
from leadgen.settings.logs import *  # noqa: F403
from leadgen.settings.queues import *  # noqa: F403
from leadgen.settings.site import *  # noqa: F403
from leadgen.settings.storage import *  # noqa: F403
