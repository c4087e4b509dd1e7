from collections import defaultdict

from training import rows, validate


def test_marks_become_offsets():
    row = rows.parse_message("Why? >> ok [[{My cat} snores|none lasting fact]].")
    (mark,) = row.marks
    assert (row.previous, row.text) == ("Why?", "ok My cat snores.")
    assert (row.text[slice(*mark.span)], row.text[slice(*mark.subject)]) == (
        "My cat snores",
        "My cat",
    )


def test_every_row_parses_and_about_a_tenth_is_held_out():
    for everything in (rows.read_messages(), rows.read_pairs()):
        assert 0.08 < sum(row.held_out for row in everything) / len(everything) < 0.14


def test_quality_on_the_held_out_rows_keeps_to_its_floor(extractor, classifier):
    lifelike = ("coding", "chat", "private", "shapes")
    held_out = [row for row in rows.read_messages() if row.held_out]
    cases = defaultdict(list)
    sample = [row for row in held_out if row.source.startswith(lifelike)]
    for measure, counts, _ in validate.message_outcomes(extractor, classifier, sample):
        cases[measure].append(counts)
    shares = {measure: sum(each) / len(each) for measure, each in cases.items()}
    assert shares["claims found"] >= 0.75
    assert shares["junk"] <= 0.15
    assert shares["gate recall"] >= 0.9
    assert shares["false gate"] <= 0.2
