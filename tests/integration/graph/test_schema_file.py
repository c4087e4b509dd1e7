"""Users extend the schema with a file of their own."""

import pytest

from memwarden.errors import Conflict, InvalidInput, StartupError
from memwarden.ledger.graph import facts, schema

OWN = """
types:
  Recipe:
    words: [recipe]
    properties:
      servings: {kind: number, required: true}
  Task:
    properties:
      status: {one_of: [in_review]}
      due: {required: true}
relations:
  pairs_with: {from: [Recipe], to: [Recipe], symmetric: true, cardinality: one_to_one}
  cooks: {from: [Person], to: [Recipe], phrases: [cooks]}
"""


async def test_a_file_in_the_data_folder_extends_what_is_checked(graph, desk, tmp_path):
    await graph.tasks("Paint")
    (tmp_path / schema.FILE_NAME).write_text(OWN)
    await desk.ledger.write(facts.install_schema, schema.load(None, tmp_path))

    assert [v.message for v in await graph.violations()] == [
        "Task.due is required: a date or time, such as 2030-01-31."
    ]
    await graph.update("Paint", properties={"status": "in_review", "due": "2030-02-01"})
    with pytest.raises(InvalidInput, match="servings is required"):
        await graph.create("Recipe", "Dal")
    for name in ("Dal", "Naan", "Rice"):
        await graph.create("Recipe", name, servings=2)
    await graph.relate("Dal", "pairs_with", "Naan")
    with pytest.raises(Conflict, match="allows one"):
        await graph.relate("Rice", "pairs_with", "Dal")
    await graph.believe("Ana cooks Dal", name="Ana")
    assert ("Ana", "cooks", "Dal") in await graph.edges()
    assert await graph.violations() == []

    await desk.ledger.write(facts.install_schema, schema.built_in())
    assert {v.rule for v in await graph.violations()} == {"type", "relation", "property"}
    await graph.unrelate("Dal", "pairs_with", "Naan")
    assert ("Dal", "pairs_with", "Naan") not in await graph.edges()


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (b"types: [", "not valid YAML.*line 1"),
        (b"\xff\xfe\x00", "not valid YAML"),
        (b"- Recipe", "must be a mapping"),
        (b"typs: {}", "typs: Extra inputs"),
        (b"types: {Recipe: {properties: {size: huge}}}", r"types\.Recipe\.properties\.size\.kind"),
        (b"relations: {cooks: {to: [Recipe]}}", r"relations\.cooks: there is no type Recipe"),
        (b"relations: {blocks: {cardinality: some}}", r"relations\.blocks\.cardinality"),
        (b"relations: {knows: {acyclic: true}}", "cannot be acyclic"),
        (b"types: {Credential: {closed: false}}", "must stay closed"),
        (b"types: {Credential: {properties: {secret_ref: text}}}", "secret_ref a reference"),
        (None, "Cannot read"),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(tmp_path, content, fault):
    path = tmp_path / "own.yaml"
    if content:
        path.write_bytes(content)
    with pytest.raises(StartupError, match=fault) as error:
        schema.load(path, tmp_path)
    assert str(path) in str(error.value)
