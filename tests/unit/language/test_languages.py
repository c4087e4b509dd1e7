import pytest

from memwarden.language.languages import Language, language_of


@pytest.mark.parametrize(
    ("sentence", "language"),
    [
        ("Siobhán and Jürgen moved to São Paulo", "en"),
        ("rename getUserById in src/api/users.ts", "en"),
        ("el deploy falla cuando hago merge de la rama", "es"),
        ("Wir nutzen seit Mai nur noch Feature Flags", "de"),
        ("Je travaille chez Deutsche Telekom", "fr"),
        ("Minha irmã não gosta de acordar cedo", "pt"),
        ("Mio fratello non mangia mai la carne", "it"),
        ("мы храним всё в object storage bucket behind cloudflare workers", "ru"),
        ("这个项目用 pnpm workspace 管理依赖", "zh"),
        ("テストは Playwright で書いています", "ja"),
        ("배포는 GitHub Actions로 해요", "ko"),
        ("Ik woon al jaren met mijn vriendin in Utrecht", "other"),
        ("Я працюю у лікарні й щодня їжджу туди велосипедом", "other"),
    ],
)
def test_a_sentence_goes_by_its_grammar_and_not_by_the_names_in_it(sentence, language):
    assert language_of(sentence) is Language(language)
