from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memwarden.language.times import temporal_context, valid_until

WEDNESDAY = datetime(2023, 8, 16, 9, tzinfo=UTC)


def placed(text, said_at=WEDNESDAY):
    when = temporal_context(text, said_at)
    return f"{when.start or ''}..{when.end or ''} {when.precision}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I fixed the gate yesterday", "2023-08-15..2023-08-15 day"),
        ("I swam this morning", "2023-08-16..2023-08-16 day"),
        ("We leave the day after tomorrow", "2023-08-18..2023-08-18 day"),
        ("I saw her on Friday", "2023-08-11..2023-08-11 day"),
        ("I'm seeing her on Friday", "2023-08-18..2023-08-18 day"),
        ("I rang last Wednesday", "2023-08-09..2023-08-09 day"),
        ("We camped last weekend", "2023-08-12..2023-08-13 day"),
        ("It broke two weeks ago", "2023-07-31..2023-08-06 week"),
        ("The exam is in three months", "2023-11-01..2023-11-30 month"),
        ("We met last May", "2023-05-01..2023-05-31 month"),
        ("We married in October", "2022-10-01..2022-10-31 month"),
        ("We will marry in October", "2023-10-01..2023-10-31 month"),
        ("I skied last winter", "2022-12-01..2023-02-28 season"),
        ("I graduated in 2011", "2011-01-01..2011-12-31 year"),
        ("I was born on the 3rd of June 1990", "1990-06-03..1990-06-03 day"),
        ("It arrived on 3/22", "2023-03-22..2023-03-22 day"),
        ("The launch is on Sept 5", "2023-09-05..2023-09-05 day"),
        ("The party is on February 29", "2024-02-29..2024-02-29 day"),
        ("We married on 29 February", "2020-02-29..2020-02-29 day"),
        ("I have lived here since 2020", "2020-01-01.. year"),
        ("I've been rowing for six years", "2017-01-01.. year"),
        ("I'm in Rome until Friday", "..2023-08-18 day"),
        ("I worked there from 2015 to 2019", "2015-01-01..2019-12-31 year"),
    ],
)
def test_dates_are_placed_against_the_day_they_were_said(text, expected):
    assert placed(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "I may resign",
        "The proxy listens on 2020",
        "We raised the limit to 2048 MB",
        "I swim on Fridays",
        "I swim every Friday",
        "I work Monday through Friday",
        "I built it in three days",
        "It was due on 31 February",
        "It arrived on 3/4",
    ],
)
def test_what_names_no_certain_day_stays_unknown(text):
    assert placed(text) == ".. unknown"


def test_without_a_clock_only_dates_with_a_year_are_known():
    assert placed("I fixed it yesterday", None) == ".. unknown"
    assert placed("I fixed it on 2021-04-09", None) == "2021-04-09..2021-04-09 day"


def test_yesterday_follows_the_speakers_own_calendar():
    after_midnight = datetime(2023, 8, 16, 0, 30, tzinfo=timezone(timedelta(hours=12)))
    assert placed("It rained yesterday", after_midnight) == "2023-08-15..2023-08-15 day"


def test_only_a_state_that_will_end_expires():
    assert valid_until("I'm in Rome until Friday", WEDNESDAY) == datetime(2023, 8, 19, tzinfo=UTC)
    assert valid_until("I'm not back until Friday", WEDNESDAY) is None
    assert valid_until("I lived there until 2019", WEDNESDAY) is None
    assert valid_until("I'm in Rome until Friday", None) is None


@pytest.mark.parametrize(
    "text",
    [
        "I work Monday through Friday.",
        "I teach Tuesday through Thursday",
        "We freeze deploys until Monday after each release",
        "I'm saving up for the summer",
        "I'm in Spain for the winter every year",
        "I always wait until Friday to deploy.",
        "My hay fever lasts from April through June every year.",
        "The lido is open May through September",
        "The kids are with me until Wednesday every week",
        "We usually keep the heating off until October",
        "The shop is closed from Sunday through Tuesday",
        "Backups are kept for six weeks",
        "Tokens are valid for 30 days",
        "I'm in Spain for two weeks every summer",
        "I'm in the office for three days a week",
        "I'm a nurse, and we keep records for ten years",
        "I've been on crutches for six weeks",
        "I was on crutches for six weeks",
        "I am married for 12 years",
        "I'm going to Japan for two weeks",
        "I'm teaching chess for 5 year olds",
    ],
)
def test_a_habit_or_a_rule_has_no_end(text):
    assert valid_until(text, WEDNESDAY) is None


@pytest.mark.parametrize(
    ("text", "last_day"),
    [
        ("I'm on crutches for six weeks.", "2023-09-27"),
        ("I have a cast on for six weeks", "2023-09-27"),
        ("I'm off work from Thursday until Friday", "2023-08-18"),
        ("I'm house-sitting for a fortnight", "2023-08-30"),
        ("We're at the lake for the weekend", "2023-08-20"),
        ("Ana is in Lisbon for the summer", "2023-08-31"),
        ("I can't drive for a month", "2023-09-16"),
        ("Ana is staying with us for ten days", "2023-08-26"),
        ("The office is closed for two weeks", "2023-08-30"),
        ("I work from home for the next three weeks", "2023-09-06"),
        ("I take iron for two more weeks", "2023-08-30"),
        ("I'm in Rome for a week from Monday", "2023-08-28"),
        ("I'm off for the rest of the week", "2023-08-20"),
        ("I take antibiotics every morning until Friday", "2023-08-18"),
        ("I swim every week until October", "2023-10-31"),
        ("I'm away Thursday through Saturday", "2023-08-19"),
        ("My lease runs from March 2023 through June 2024", "2024-06-30"),
    ],
)
def test_a_passing_state_ends(text, last_day):
    assert str((valid_until(text, WEDNESDAY) - timedelta(seconds=1)).date()) == last_day


WORDS = "last next in since until on for have ago 999 29 0 2020 May feb friday winter weeks I'm"


@given(st.lists(st.sampled_from(WORDS.split())), st.datetimes(timezones=st.just(UTC)))
def test_an_interval_never_ends_before_it_starts(words, said_at):
    when = temporal_context(" ".join(words), said_at)
    valid_until(" ".join(words), said_at)
    assert not (when.start and when.end) or when.start <= when.end
