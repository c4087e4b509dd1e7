"""Fetch every model, so that no test waits for one."""

from memwarden.language import layout
from memwarden.language.store import fetch_encoders, fetch_models
from memwarden.runtime.settings import Settings

if __name__ == "__main__":
    settings = Settings()
    fetch_models(settings.cache_dir, settings.embedding_model)
    fetch_encoders(settings.cache_dir, layout.LARGE)
