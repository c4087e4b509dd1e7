import pytest

from memwarden.language.classifier import LocalClassifier
from memwarden.language.extractor import LocalExtractor
from memwarden.language.store import fetch_models
from memwarden.runtime.settings import DEFAULT_EMBEDDING_MODEL, load_settings


@pytest.fixture(scope="session")
def model_cache():
    cache = load_settings().cache_dir
    fetch_models(cache, DEFAULT_EMBEDDING_MODEL)
    return cache


@pytest.fixture(scope="session")
def extractor(model_cache):
    return LocalExtractor.load(model_cache)


@pytest.fixture(scope="session")
def classifier(model_cache):
    return LocalClassifier.load(model_cache)
