"""Steady traffic through a product that is being broken, and an audit of what it promised."""

import json
import random
import threading
import time
from collections import Counter
from contextlib import suppress

import httpx

from tests.support.waiting import wait_until

PEOPLE = ["Imre", "Noor", "Tendai", "Beata", "Olu", "Haruka", "Rafa", "Sunniva", "Kofi", "Wren"]
THINGS = ["kiln", "van", "printer", "greenhouse", "boiler", "drone", "canoe", "loom", "telescope"]
PLACES = ["Ghent", "Porto", "Tartu", "Graz", "Leeds", "Bergen", "Cuenca", "Lille", "Malmö"]
SENTENCES = [
    "{person} keeps the {thing} in shed {number}.",
    "I looked at {thing} number {number} this morning.",
    "My cousin {person} moved to {place} in {year}.",
    "I was diagnosed with asthma in {place} in {year}.",
    "The {thing} service listens on port {number}.",
]
OUTCOMES = {"approve": "APPROVED", "reject": "REJECTED"}


def submissions(count, dice):
    """Bodies of both kinds, with repeats and conflicts among them."""
    for _ in range(count):
        text = dice.choice(SENTENCES).format(
            person=dice.choice(PEOPLE),
            thing=dice.choice(THINGS),
            place=dice.choice(PLACES),
            year=dice.randint(1990, 2024),
            number=dice.randint(1, 9999),
        )
        claim = {"text": text, "confidence": dice.choice([0.3, 0.9])}
        yield {"text": text} if dice.random() < 0.5 else {"claims": [claim]}


class Traffic:
    """A sender, a reviewer and an SSE reader. Each retries as the docs tell clients to."""

    def __init__(self, api, count, seed):
        self.api = api
        self.bodies = list(submissions(count, random.Random(seed)))
        self.allowed = 0
        """How many of the bodies may be sent so far."""
        self.receipts = {}
        self.decisions = {}
        self.heard = []
        self.surprises = []
        self._dice = random.Random(seed + 1)
        self._reviewing = self._listening = True
        self._threads = [
            threading.Thread(target=job, daemon=True)
            for job in (self._send, self._review, self._listen)
        ]
        for thread in self._threads:
            thread.start()

    def allow(self, share):
        self.allowed = round(share * len(self.bodies))

    def finish(self, patience):
        """Let everything end. Returns how many submissions failed visibly and were retried."""
        self.allow(1)
        sender, reviewer, _ = self._threads
        wait_until(lambda: not sender.is_alive(), "the last acknowledgement", timeout=patience)
        self._wait_until_idle(patience)
        failed = self.api.items("/api/ingests", status="failed")
        for ingest in failed:
            self._insist("POST", f"/api/ingests/{ingest['id']}/retry")
        self._reviewing = False
        wait_until(lambda: not reviewer.is_alive(), "the last decision", timeout=patience)
        self._wait_until_idle(patience)
        return len(failed)

    def violations(self):
        """Every broken promise, in words."""
        events = self.api.items("/api/audit", limit=1000)
        with suppress(AssertionError, TimeoutError):
            wait_until(lambda: events[-1]["id"] in self.heard, "the last event", timeout=30)
        self._listening = False
        found = [*self.surprises, *self._lost_submissions(events), *self._lost_decisions()]
        if self.heard[: len(events)] != [event["id"] for event in events]:
            found.append(f"the SSE reader heard {len(self.heard)} of {len(events)} events")
        return found

    def _lost_submissions(self, events):
        listed = Counter(each["id"] for each in self.api.items("/api/ingests", limit=1000))
        if listed != Counter(self.receipts.values()) or len(listed) != len(self.bodies):
            yield f"{len(self.bodies)} submissions were sent, and {listed.total()} are on record"
        counts = Counter((e["type"], e.get("ingest_id")) for e in events)
        created = Counter(e["claim_id"] for e in events if e["type"] == "CLAIM_CREATED")
        yield from (f"{memory} was created twice" for memory, n in created.items() if n > 1)
        confirmed = {d["proposal_id"] for d in self.decisions.values()}
        for place, ingest_id in self.receipts.items():
            ingest = self.api.get(f"/api/ingests/{ingest_id}")["ingest"]
            ends = [counts[kind, ingest_id] for kind in ("INGEST_ACCEPTED", "INGEST_DONE")]
            if ingest["status"] != "done" or ends != [1, 1]:
                yield f"{ingest_id} is {ingest['status']}; accepted and done {ends} times"
            claims = [p["claim_text"] for p in ingest["proposals"]]
            stated = [claim["text"] for claim in self.bodies[place].get("claims", [])]
            if len(set(claims)) != len(claims) or (stated and claims != stated):
                yield f"{ingest_id} gave {len(claims)} claims"
            for proposal in ingest["proposals"]:
                is_risky = proposal["risk_level"] == "HIGH"
                if is_risky and proposal["claim_id"] and proposal["id"] not in confirmed:
                    yield f"{proposal['id']} is HIGH and live, but nobody approved it"

    def _lost_decisions(self):
        recorded = self.api.items("/api/mrq/decisions", decided_by="USER", limit=1000)
        if Counter(d["id"] for d in recorded) != Counter(self.decisions.keys()):
            yield f"{len(self.decisions)} decisions were acknowledged, {len(recorded)} recorded"
        for decision in self.decisions.values():
            status = self.api.proposal(decision["proposal_id"])["status"]
            if status != OUTCOMES[decision["decision"].lower()]:
                yield f"{decision['id']} does not stand: its proposal is {status}"

    def _wait_until_idle(self, patience):
        def idle():
            backlog = self._insist("GET", "/api/status").json()["backlog"]
            time.sleep(0.2)
            return set(backlog) <= {"failed"}

        wait_until(idle, "the backlog to drain", timeout=patience)

    def _insist(self, method, path, **options):
        while True:
            with suppress(httpx.TransportError):
                response = self.api.request(method, path, **options)
                if response.status_code not in (429, 503) and "under_way" not in response.json():
                    if not response.is_success:
                        self.surprises.append(f"{method} {path}: {response.text}")
                    return response
            time.sleep(0.1)

    def _send(self):
        for place, body in enumerate(self.bodies):
            while place >= self.allowed:
                time.sleep(0.02)
            key = {"Idempotency-Key": f"submission-{place}"}
            response = self._insist("POST", "/api/ingest", json=body, headers=key)
            if response.is_success:
                self.receipts[place] = response.json()["ingest"]["id"]

    def _review(self):
        while self._reviewing:
            for proposal in self._waiting():
                action = self._dice.choice(list(OUTCOMES))
                response = self._insist("POST", f"/api/mrq/proposals/{proposal['id']}/{action}")
                if response.is_success:
                    decision = response.json()["decision"]
                    self.decisions[decision["id"]] = decision
            time.sleep(0.3)

    def _waiting(self):
        return self._insist("GET", "/api/mrq/pending", params={"limit": 3}).json()["items"]

    def _listen(self):
        while self._listening:
            resume = {"Last-Event-ID": str(self.heard[-1] if self.heard else 0)}
            with (
                suppress(httpx.HTTPError, AssertionError, RuntimeError, json.JSONDecodeError),
                self.api.stream(**resume) as messages,
            ):
                for message in messages:
                    if "id" in message:
                        self.heard.append(message["id"])
            time.sleep(0.1)
