"""Name the broad areas that a claim belongs to, by its closeness to a description of each."""

import numpy as np
from numpy.typing import NDArray

from memwarden.language.protocols import Embedder
from memwarden.rules.metadata import MAX_THEMES

_OF_LIFE = {
    "family": "my family: parents, children, sister, brother, grandparents",
    "relationships": "my partner, marriage, dating, a close friend",
    "health": "health: illness, allergy, medication, doctor, dentist, sleep",
    "feelings": "how I feel: mood, stress, worry, happiness, therapy",
    "career": "my job, employer, career, promotion, colleagues",
    "education": "studying, school, university, a course, learning a language",
    "home": "where I live: house, flat, moving to a city, neighbours",
    "household": "chores, repairs, appliances, furniture, the garden",
    "money": "money: salary, savings, budget, debt, invoices, prices",
    "food": "food and drink: eating, cooking, diet, coffee, restaurants",
    "travel": "travel: a trip, holiday, flights, hotels, camping",
    "transport": "my car, van, bike, train, commuting, driving",
    "sport": "sport and exercise: running, swimming, the gym, a team",
    "arts": "music, books, films, painting, playing an instrument",
    "hobbies": "a hobby: games, crafts, collecting, photography",
    "pets": "pets and animals: my dog, my cat, the vet",
    "beliefs": "beliefs and values: religion, politics, identity, community",
    "schedule": "an appointment, meeting time, deadline, weekly routine, birthday",
}
OF_WORK = {
    "communication": "how to answer and write: tone, language, format, email",
    "architecture": "software architecture: services, modules, APIs, design",
    "data": "databases, schemas, queries, migrations, storage, caching",
    "deployment": "deploys, releases, servers, ports, staging, production, CI",
    "testing": "software tests, fixtures, coverage, flaky tests",
    "security": "authentication, permissions, tokens, secrets, encryption",
    "performance": "performance: latency, memory use, timeouts, scaling",
    "error-handling": "bugs, errors, exceptions, retries, logging, incidents",
    "tooling": "programming languages, editors, libraries, linters, code style",
    "teamwork": "who owns which project, code review, standups, team process",
}
THEMES = _OF_LIFE | OF_WORK
_NEARLY_BEST = 0.85


class Themes:
    def __init__(self, embedder: Embedder) -> None:
        self._names = list(THEMES)
        self._vectors = np.stack([embedder.embed(text) for text in THEMES.values()])

    def of(self, vector: NDArray[np.float32]) -> list[str]:
        scores = self._vectors @ vector
        best, *others = np.argsort(-scores)[:MAX_THEMES]
        close = [place for place in others if scores[place] >= _NEARLY_BEST * scores[best]]
        return [self._names[place] for place in (best, *close)]
