import pytest
from hypothesis import given
from hypothesis import strategies as st

from memwarden.model.access import Policy
from memwarden.model.claims import Sensitivity, Unchecked
from memwarden.rules.policy import Consent, Facts, assess, consent

any_facts = st.builds(
    Facts,
    confidence=st.floats(0, 1),
    sensitivity=st.sampled_from(Sensitivity),
    unchecked=st.none() | st.sampled_from(Unchecked),
    agents=st.integers(0, 3),
    **dict.fromkeys(
        (
            *("conflicts", "instruction_shaped", "system_perspective", "imported", "held"),
            *("resembles_rejected", "main_agent", "covered_by_rule"),
        ),
        st.booleans(),
    ),
)


@pytest.mark.parametrize(
    ("facts", "risk"),
    [
        (Facts(confidence=0.59), "LOW"),
        (Facts(confidence=0.6), "MEDIUM"),
        (Facts(confidence=0.1, system_perspective=True), "MEDIUM"),
        (Facts(confidence=0.1, unchecked=Unchecked.LANGUAGE), "MEDIUM"),
        (Facts(confidence=0.1, held=True), "MEDIUM"),
        (Facts(confidence=0.9, instruction_shaped=True), "MEDIUM"),
        (Facts(confidence=0.1, instruction_shaped=True, system_perspective=True), "HIGH"),
        (Facts(confidence=0.1, instruction_shaped=True, imported=True), "HIGH"),
        (Facts(confidence=0.1, conflicts=True), "HIGH"),
        (Facts(confidence=0.1, sensitivity=Sensitivity.IDENTITY), "HIGH"),
        (Facts(confidence=0.1, sensitivity=Sensitivity.RELATIONSHIP), "HIGH"),
        (Facts(confidence=0.1, sensitivity=Sensitivity.INTENT), "HIGH"),
        (Facts(confidence=0.1, sensitivity=Sensitivity.PRIVATE), "HIGH"),
    ],
)
def test_the_risk_table(facts, risk):
    assert assess(facts).risk == risk


@pytest.mark.parametrize(
    ("facts", "careful", "flow"),
    [
        (Facts(confidence=0.3), Consent.LOW_RISK, Consent.LOW_RISK),
        (Facts(confidence=0.9), None, Consent.FLOW),
        (Facts(confidence=0.3, system_perspective=True, agents=1), None, None),
        (Facts(confidence=0.9, system_perspective=True, agents=2), Consent.QUORUM, Consent.QUORUM),
        (Facts(confidence=0.9, covered_by_rule=True), Consent.RULE, Consent.FLOW),
        (
            Facts(confidence=0.9, system_perspective=True, agents=1, main_agent=True),
            Consent.MAIN_AGENT,
            Consent.MAIN_AGENT,
        ),
    ],
)
def test_what_each_policy_commits(facts, careful, flow):
    assert consent(facts, Policy.CAREFUL) is careful
    assert consent(facts, Policy.FLOW) is flow
    assert consent(facts, Policy.STRICT) is None


@given(any_facts, st.sampled_from(Policy))
def test_nothing_commits_what_is_high_imported_unchecked_or_held(facts, policy):
    assessment = assess(facts)
    assert assessment.reasons
    if assessment.risk == "HIGH" or facts.imported or facts.unchecked or facts.held:
        assert consent(facts, policy) is None
