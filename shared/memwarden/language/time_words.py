"""Puts the words for time of nine languages into the English that the grammar of dates reads."""

import re
import unicodedata
from functools import cache
from pathlib import Path

import yaml

from memwarden.language.languages import FUNCTION_WORDS, Language, language_of
from memwarden.language.periods import MONTHS, WEEKDAYS

_UNIT = r"(?:days|week|month|year)"
_AMOUNT = rf"\d+ {_UNIT}"
_WEEKDAY = f"(?:{'|'.join(WEEKDAYS)}|weekend)"
_NAMED = rf"(?:week|month|year|{_WEEKDAY}|{'|'.join(MONTHS)})"
_DATE = (
    rf"(?:(?:last|this|next) )?(?:\d+ )?{_NAMED}(?: \d{{4}})?|\d{{4}}(?:-\d\d-\d\d)?"
    r"|today|tomorrow|yesterday"
)
_REORDERINGS = [
    (re.compile(pattern), english)
    for pattern, english in (
        (r"(?<!\d )\bdays (?=\d)", ""),
        (rf"(?<!\d )(?<!last )(?<!next )(?<!this )\b({_UNIT} ago)", r"1 \1"),
        (rf"<ago ({_AMOUNT})(?: ago)?", r"\1 ago"),
        (rf"since ({_AMOUNT})\b(?! ago)", r"since \1 ago"),
        (rf"({_AMOUNT}) in>", r"in \1"),
        (rf"\b({_NAMED}) (last|next)\b(?! {_NAMED})", r"\2 \1"),
        (rf"\b(last|this|next) week ({_WEEKDAY})", r"\1 \2"),
        (rf"(?:\bin )?\b({_DATE}) (since|until)>", r"\2 \1"),
        (r"\b(since|until) in\b", r"\1"),
    )
]
_DAY_FIRST = re.compile(r"\b(\d\d?)[./](\d\d?)[./](\d{4})\b")
_YEAR_FIRST = re.compile(
    r"(?:(?P<year>\d{4}) ?[年년] ?)?(?<!\d)(?P<month>1[0-2]|0?[1-9]) ?[月월]"
    r"(?: ?(?P<day>\d\d?) ?[日号號일])?|(?P<alone>\d{4}) ?[年년]"
)
_HAN_DIGITS = {digit: value for value, digit in enumerate("一二三四五六七八九", 1)} | {"两": 2}
_HAN_NUMBER = re.compile(
    r"(?<![周週期拜])(?=[一二三四五六七八九十两])(?:([二三])?(十))?([一二三四五六七八九两])?"
    r"(?=[个個かヶ]?[月天周週年号號]|个星期|(?<!一昨)日)"
)
_KEPT = re.compile(r"(?<=\0)[a-z\d ]+(?=\0)|\d{4}-\d\d-\d\d|\d+")
_WORD = re.compile(r"\w+")
_LETTER = re.compile(r"\w")


def in_english(text: str, *, past: bool = False) -> str:
    """Only what tells of time is left, and `past` stands for the tense. English stays as it is."""
    language = language_of(text)
    if language in (Language.ENGLISH, Language.OTHER):
        return text
    plain = unicodedata.normalize("NFKC", text).lower().replace("’", "'")
    plain = _DAY_FIRST.sub(lambda day: f"{day[3]}-{day[2]:0>2}-{day[1]:0>2}", plain)
    plain = _YEAR_FIRST.sub(_as_date, _HAN_NUMBER.sub(_as_digits, plain))
    english = " ".join(filter(None, _glosses(plain, language)))
    for pattern, order in _REORDERINGS:
        english = pattern.sub(order, english)
    return f"happened {english}" if past else english


def _glosses(text: str, language: Language) -> list[str]:
    """Any other word leaves a mark, so that words which stood apart do not make a date."""
    glossary, glosses, at = _glossary(language), list[str](), 0
    unit = _WORD if language in FUNCTION_WORDS else _LETTER
    while word := _LETTER.search(text, at):
        at = word.start()
        if kept := _KEPT.match(text, at):
            found = [(kept.end(), kept[0])]
        else:
            found = [(each.end(), own) for one, own in glossary if (each := one.match(text, at))]
        other = unit.match(text, at) or word
        at, gloss = max(found, key=lambda each: each[0], default=(other.end(), "_"))
        glosses.append(gloss)
    return glosses


@cache
def _glossary(language: Language) -> list[tuple[re.Pattern[str], str]]:
    entry = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())[language.value]
    lists = {"months": MONTHS, "weekdays": WEEKDAYS, "numbers": [str(n) for n in range(1, 11)]}
    named = [pair for key in lists for pair in zip(lists[key], entry[key].split(), strict=False)]
    end = r"\b" if language in FUNCTION_WORDS else ""
    return [
        (re.compile(f"(?:{own}){end}"), gloss) for gloss, own in [*named, *entry["words"].items()]
    ]


def _as_digits(number: re.Match[str]) -> str:
    tens = _HAN_DIGITS.get(number[1], 1) if number[2] else 0
    return str(10 * tens + _HAN_DIGITS.get(number[3], 0)) if number[0] else ""


def _as_date(found: re.Match[str]) -> str:
    month = found["month"] and MONTHS[int(found["month"]) - 1]
    parts = found["day"] or "in", month, found["year"] or found["alone"]
    return f"\0{' '.join(filter(None, parts))}\0"
