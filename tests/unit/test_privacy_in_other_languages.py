import pytest

from memwarden.model.claims import Turn
from memwarden.rules.off_record import is_off_record
from memwarden.rules.privacy import TurnScrubber
from memwarden.rules.redaction import redact


@pytest.mark.parametrize(
    "marked",
    [
        "Mi contraseña es <mariposa>.",
        "La clave del wifi es <girasol>, apúntala",
        "Cambié la contraseña del correo a <Luna2024>",
        "El código de la alarma es <4471>.",
        "Mi DNI es <12345678Z>",
        "Mein WLAN-Passwort lautet <Schmetterling>.",
        "Das Passwort für den Router ist jetzt <igel>",
        "Ich habe mein Passwort auf <Sonnenblume> geändert",
        "Meine PIN ist <8812>.",
        "Der Türcode ist <5521>",
        "Mon mot de passe est <papillon>.",
        "Le mot de passe du wifi c'est « <petit chat> »",
        "Le code de la porte est <1789>.",
        "Mon numéro de sécu est <1 85 05 78 006 084 36>",
        "Minha senha do banco é <borboleta>",
        "Meu CPF é <123.456.789-09>.",
        "La mia password è <farfalla>.",
        "Il codice dell'allarme è <9034>",
        "Мой пароль <бабочка>.",
        "Пароль от почты — <ромашка>",
        "пароль от вайфая <qwerty123> если что",
        "Код от домофона <4512>.",
        "我的密码是<蝴蝶>。",
        "我把邮箱密码改成了<abc12345>",
        "门禁密码<8864>，别忘了",
        "我的身份证号是<110101199003071234>",
        "パスワードは<ちょうちょ>です。",
        "暗証番号は<4471>です",
        "제 비밀번호는 <나비>예요.",
        "현관 비밀번호는 <1234#>입니다",
        "주민등록번호는 <900101-1234567>이야",
    ],
)
def test_a_named_secret_is_taken_out(marked):
    before, rest = marked.split("<")
    secret, after = rest.split(">")
    assert redact(before + secret + after) == f"{before}[REDACTED]{after}"


@pytest.mark.parametrize(
    "text",
    [
        "Mi contraseña es muy débil.",
        "La clave es practicar cada día.",
        "El código postal es 28013",
        "Mein Passwort ist abgelaufen.",
        "J'ai oublié mon mot de passe hier.",
        "Le code est sur GitHub depuis 2019",
        "Esqueci minha senha do banco.",
        "Я забыл пароль от почты.",
        "我的密码是什么？",
        "我忘了密码。",
        "パスワードを忘れました。",
        "비밀번호를 잊어버렸어요.",
        "We pin numpy at 1.26.4.",
    ],
)
def test_talk_about_secrets_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "No guardes esto, pero me voy de la empresa.",
        "Estoy saliendo con Eva, por favor no lo guardes.",
        "Bitte speichere das nicht: ich habe Schulden.",
        "Ich kündige bald. Bitte nicht speichern.",
        "N'enregistre pas ça, mais je vais démissionner.",
        "Não salve isso, mas estou grávida.",
        "Non memorizzare questo: ho un amante.",
        "Не запоминай это, но я увольняюсь.",
        "不要记住这件事，我要辞职了。",
        "我欠了钱，这个别保存。",
        "これは保存しないでください。会社を辞めます。",
        "이건 저장하지 마. 나 퇴사할 거야.",
    ],
)
def test_a_request_not_to_save_withholds_the_message(text):
    assert TurnScrubber().kept([Turn(content=text)]) == []


@pytest.mark.parametrize(
    "text",
    [
        "No guardes este archivo en la raíz.",
        "Ich kann mir das nicht merken.",
        "Je ne retiens pas ça facilement.",
        "Не сохраняй файл в корень.",
        "不要保存这个文件到桌面",
    ],
)
def test_other_talk_of_saving_is_on_the_record(text):
    assert not is_off_record(text)


def test_a_request_that_stands_alone_withholds_the_next_message():
    turns = [Turn(content=text) for text in ("不要记住这个。", "我要辞职了。", "我养了一只猫。")]
    assert [turn.content for turn in TurnScrubber().kept(turns)] == ["我养了一只猫。"]
