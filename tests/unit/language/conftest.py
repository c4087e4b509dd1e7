import pytest

from memwarden.language.judge import Judge
from memwarden.language.reader import Reader
from memwarden.language.store import fetch_models
from memwarden.runtime.settings import DEFAULT_EMBEDDING_MODEL, load_settings


@pytest.fixture(scope="session")
def model_cache():
    cache = load_settings().cache_dir
    fetch_models(cache, DEFAULT_EMBEDDING_MODEL)
    return cache


@pytest.fixture(scope="session")
def reader(model_cache):
    return Reader.load(model_cache)


@pytest.fixture(scope="session")
def judge(model_cache):
    return Judge.load(model_cache)
