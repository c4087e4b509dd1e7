from datetime import UTC, date, datetime

import pytest

from memwarden.language.times import temporal_context, valid_until

WEDNESDAY = datetime(2026, 3, 11, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("Ayer vendí la canoa", "2026-03-10", "2026-03-10"),
        ("Vivo aquí desde 2020", "2020-01-01", None),
        ("La boda es el 14 de junio de 2026", "2026-06-14", "2026-06-14"),
        ("Vor drei Wochen habe ich gekündigt", "2026-02-16", "2026-02-22"),
        ("Der Termin ist am 12.05.2026", "2026-05-12", "2026-05-12"),
        ("J'ai déménagé il y a deux mois", "2026-01-01", "2026-01-31"),
        ("Je pars vendredi prochain", "2026-03-13", "2026-03-13"),
        ("Fui ao médico na semana passada", "2026-03-02", "2026-03-08"),
        ("Sono arrivato tre giorni fa", "2026-03-08", "2026-03-08"),
        ("Я переехал год назад", "2025-01-01", "2025-12-31"),
        ("Свадьба будет 14 июня", "2026-06-14", "2026-06-14"),
        ("我三天前到的北京", "2026-03-08", "2026-03-08"),
        ("婚礼是六月十四号", "2026-06-14", "2026-06-14"),
        ("2024年3月25日に入社しました", "2024-03-25", "2024-03-25"),
        ("다음 주 금요일에 출장 가요", "2026-03-13", "2026-03-13"),
    ],
)
def test_dates_are_resolved_in_other_languages(text, start, end):
    found = temporal_context(text, WEDNESDAY)
    assert (found.start, found.end) == tuple(
        day and date.fromisoformat(day) for day in (start, end)
    )


@pytest.mark.parametrize(
    "text",
    [
        "Corro por la mañana",
        "Voy a yoga los jueves",
        "Ich wohne hier und gehe jeden Montag schwimmen",
        "Je nage le lundi",
        "Non bevo mai il caffè",
        "我每周二去游泳馆",
        "毎週月曜日に泳ぎます",
        "화요일마다 수영해요",
    ],
)
def test_a_habit_or_a_word_that_only_looks_like_time_has_no_date(text):
    assert temporal_context(text, WEDNESDAY).precision == "unknown"


def test_what_happened_lies_before_it_was_said():
    assert temporal_context("Fui al cine el lunes", WEDNESDAY, past=True).start == date(2026, 3, 9)


@pytest.mark.parametrize(
    "text", ["Estoy fuera hasta el viernes", "Я в отпуске до пятницы", "金曜日まで休みです"]
)
def test_a_passing_state_ends(text):
    assert valid_until(text, WEDNESDAY) == datetime(2026, 3, 14, tzinfo=UTC)
