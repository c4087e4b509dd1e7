"""`up` without a terminal: what a client command starts when it finds nothing running."""

import sys

from memwarden.errors import StartupError
from memwarden.runtime.settings import load_settings
from memwarden_services.launcher.run import up
from memwarden_services.launcher.supervisor import CANNOT_START

try:
    up(load_settings(), detached=True)
except StartupError as error:
    sys.stderr.write(f"{error}\n")
    sys.exit(CANNOT_START)
