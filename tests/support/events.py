"""Hold the events that a test has caused to the schemas in the AsyncAPI document."""

import json
import sqlite3
from contextlib import closing

from memwarden.model.event_fields import models_of_events


def assert_events_are_as_described(database):
    models = {model.__name__: model for model in models_of_events()}
    with closing(sqlite3.connect(database)) as connection:
        connection.row_factory = sqlite3.Row
        for row in map(dict, connection.execute("SELECT * FROM events")):
            fields = json.loads(row.pop("data")) | {k: v for k, v in row.items() if v is not None}
            assert not models[row["type"]](**fields).model_extra, fields
