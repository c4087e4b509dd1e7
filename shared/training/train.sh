#!/bin/sh
# Fits every adapter to the rows under data/, writes it into the package, and validates the result.
# Needs Python 3.11, a CPU and the public messages. Two encoders train at a time, one thread each.
set -eu
: "${REAL_TEXT:?name the folder with coding.jsonl and chat.jsonl; see MODEL_CARD.md}"
cd "$(dirname "$0")/../.."

if [ ! -e .venv-training/ready ]; then
    python3 -m venv .venv-training
    .venv-training/bin/pip install --quiet torch==2.13.0 --editable .
    touch .venv-training/ready
fi
python=.venv-training/bin/python
export PYTHONPATH=shared

fit="$python -m training.fit"
(
    $fit tagger --epochs "${TAGGER_EPOCHS:-10}" --rate 2e-3
    $fit foreign_pairs --epochs "${FOREIGN_PAIRS_EPOCHS:-2}" --rate 8e-4
) &
others=$!
$fit pairs --epochs "${PAIRS_EPOCHS:-12}" --rate 1e-3
$fit screen --epochs "${SCREEN_EPOCHS:-8}" --rate 2e-3
$fit bridge --epochs "${BRIDGE_EPOCHS:-4}" --rate 1.5e-3
wait $others
$python -m training.topics
$python -m training.validate
$python -m training.validate --foreign messages pairs
