"""Understanding text on this machine: embedding it, reading claims from it, and judging them."""

import os

# Both libraries report to their makers unless this is set before they load, and every module
# that loads them is in this package.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
