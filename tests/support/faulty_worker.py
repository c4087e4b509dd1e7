"""A real worker whose model fails on some texts: `python -m … STAGE MARKER_FILE`.

While the marker file exists, the model raises on any text that holds the word written in it.
"""

import sys
from pathlib import Path

from memwarden.bus import delivery
from memwarden.language.classifier import LocalClassifier
from memwarden.language.extractor import LocalExtractor
from memwarden.runtime.settings import load_settings
from memwarden_services.launcher.processes import serve

stage, marker = sys.argv[1], Path(sys.argv[2])


def sabotage(model, name):
    sound = getattr(model, name)

    def faulty(self, subject, *rest):
        if marker.exists() and marker.read_text() in getattr(subject, "content", subject):
            marker.with_suffix(".hit").touch()
            raise RuntimeError("the model failed")
        return sound(self, subject, *rest)

    setattr(model, name, faulty)


sabotage(
    *{"extractor": (LocalExtractor, "extract"), "classifier": (LocalClassifier, "assess")}[stage]
)
delivery.RETRY_DELAYS = (0.1, 0.5)
serve(stage, load_settings())
