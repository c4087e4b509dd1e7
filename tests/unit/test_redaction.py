import base64
import random
import string
import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memwarden.rules.redaction import REDACTED, redact

ALPHANUMERIC = string.ascii_letters + string.digits
URL_SAFE = ALPHANUMERIC + "-_"
HEX = "0123456789abcdef"


def made_up(length, alphabet=ALPHANUMERIC, seed=0):
    return "".join(random.Random(f"{length}/{seed}").choices(alphabet, k=length))


def key_block(kind, end=True):
    lines = [f"-----BEGIN {kind}-----", made_up(64), made_up(64, seed=1)]
    return "\n".join([*lines, "Qg==", f"-----END {kind}-----"] if end else lines)


SHAPES = {
    "memwarden": "mw_" + made_up(43, URL_SAFE),
    "aws": "AKIA" + made_up(16, string.ascii_uppercase),
    "github": "ghp_" + "a" * 36,
    "gitlab": "glpat-" + made_up(20),
    "slack": "xoxb-" + "1234567890-" + made_up(12),
    "stripe": "sk_live_" + made_up(14),
    "anthropic": "sk-ant-" + "api03-" + made_up(90, URL_SAFE),
    "google": "AIza" + made_up(35, URL_SAFE),
    "sendgrid": "SG." + made_up(22) + "." + made_up(43),
    "shopify": "shpat_" + made_up(32, HEX),
    "jwt": ".".join(["eyJ" + made_up(17), "eyJ" + made_up(30), made_up(43, URL_SAFE)]),
    "rsa key": key_block("RSA PRIVATE KEY"),
    "pgp key": key_block("PGP PRIVATE KEY BLOCK"),
    "cut-off key": key_block("OPENSSH PRIVATE KEY", end=False),
    "visa": " ".join(["4111", "1111", "1111", "1111"]),
    "mastercard": "5555" * 3 + "4444",
    "amex": "-".join(["3782", "822463", "10005"]),
    "random": made_up(40),
    "base64": base64.b64encode(random.Random(1).randbytes(32)).decode(),
}


@pytest.mark.parametrize("kind", SHAPES)
@pytest.mark.parametrize("sentence", ["{}", "I pasted {} by mistake.", "Use ({}), then\nstop."])
def test_a_secret_is_known_by_its_shape(kind, sentence):
    assert redact(sentence.format(SHAPES[kind])) == sentence.format(REDACTED)


@pytest.mark.parametrize(
    ("sentence", "secret"),
    [
        ("Deploys run on Fridays. export SHIP_TOKEN={}", made_up(12)),
        ("DB_PASS={} make migrate", "swordfish"),
        ("PGPASSWORD='{}' psql", "two words"),
        ("STRIPE_KEY={}", made_up(32, HEX)),
        ("aws_secret_access_key = {}", made_up(19) + "/" + made_up(20)),
        ('{{"user": "ana", "apiKey": "{}", "retries": 3}}', "plainvalue"),
        ('{{"password":"{}"}}', 'say \\"friend\\"'),
        ('"{{\\"token\\": \\"{}\\"}}"', made_up(14)),
        ("db:\n  password: {}\n  port: 5432", "swordfish"),
        ("client_secret: {}", str(uuid.UUID(int=7**45))),
        ("X-Api-Key: {}", made_up(9)),
        ("Server=db;User=sa;Password={};", "Tr0ub4dor&3"),
        ("mysql --password {} shop", "hunter2"),
        ("postgres://app:{}@db.example.com:5432/shop", "p@ss:w0rd"),
        ("redis://:{}@cache", "swordfish"),
        ("https://{}@git.example.com/a.git", made_up(40, HEX)),
        ("https://example.com/feed?access_token={}&page=2", made_up(10)),
        ("https://hooks.slack.com/services/{}", "T000/B000/" + made_up(24)),
        ("Authorization: Basic {}", base64.b64encode(b"ana:pw").decode()),
        ('curl -H "Authorization: Bearer {}" example.com', made_up(8)),
        ("curl -s -u ana:{} example.com", "swordfish"),
        ("My password is {}.", "hunter2"),
        ("my password is {} and I keep bees", "swordfish"),
        ("The wifi password is {}, by the way.", "correct horse battery staple"),
        ("The password for the staging database is {}", "Blue!Heron"),
        ('Her passphrase was "{}".', "over the hills"),
        ("I changed my password to {} yesterday", "Autumn2031"),
        ("I changed my password to {}.", "swordfish"),
        ("Log in as admin with password {} please", "s3cr3tpw"),
        ("My password, by the way, is {}.", "Tiger(7)"),
        ("{} is my wifi password", "o'Neill99"),
        ("My PIN is {}.", "4821"),
        ("My password is {}", "butterfly"),
        ("My email password is {}.", "correct horse"),
        ("the router password's {} if you need it", "enchanted"),
        ("Our wifi password is {}.", "the quick brown fox"),
        ("My password is {}", "secret"),
        ("My password is {}", "abc"),
        ("{} is my banking password.", "marvellous"),
        ("I use {} as my password everywhere", "sunshine"),
        ("The login is ana / {}.", "butterfly"),
        ("My passphrase is {}, but I often mistype it", "seven cats on a wall"),
        ("My seed phrase is {}.", "about " + "zoo all wrong " * 3 + "over any"),
        ("The API key is {}", "butterfly"),
        ("My GitHub token is {}", "abc123xyz"),
        ("Mein Passwort ist {}.", "Schmetterling"),
        ("Mi contraseña es {}", "mariposa"),
        ("我的密码是{}。", "butterfly"),
        ("I changed the alarm code to {}", "4471"),
        ("The code for the back door is {}, then push.", "#90 12"),
        ("Gate code {}", "C1290"),
        ("The side gate opens with {}.", "5521"),
        ("Use {} to open the front door", "5521#"),
        ("To disarm the alarm, type {}", "8842"),
        ("Log in as admin with password {}.", "hunter"),
        ("username ana, password {}", "bluewhale"),
        ("My student ID number is {}", "20231145"),
        ("The combination to the safe is {}.", "12-34-56"),
        ("The door code is {}.", "four four seven one"),
        ("My social security number is {}", "078-05-1120"),
        ("SSN: {}", "078 05 1120"),
        ("They filed it under {}.", "078-05-1120"),
        ("My passport number is {} and I fly on Monday", "X4412907"),
        ("My national insurance number is {}.", "QQ 12 34 56 C"),
        ("My driver's license number is {}", "D123-4567-8901"),
        ("My IBAN is {}.", "GB33 BUKB 2020 1555 5555 55"),
        ("The API key for billing is {}.", made_up(32, HEX)),
        ("My API key is {}", "abc123xyz"),
        ("here's the token: {}", made_up(16)),
        ("我的密钥{}在这里", "ghp_" + made_up(36)),
    ],
)
def test_a_secret_is_known_by_its_context(sentence, secret):
    assert redact(sentence.format(secret)) == sentence.format(REDACTED)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "The password is stored in Vault.",
        "My password is too weak, and the old password was reset on Monday.",
        "The password is case-sensitive. Our password manager is 1Password.",
        "The password is at least 12 characters; my password is my cat's name.",
        "The password is twelve characters long.",
        "I gave the password to Maria.",
        "Sign in with email and password instead. Use 8080 to open the dashboard.",
        "Password: ask Priya",
        "The password was bugging me all day. KeePassXC is my password manager.",
        "The cache key is user_1a2b3c4d, idempotency_key=order-2031-77a1b2.",
        "ERR_SSL_PKCS7_CMS_RSA_PSS_SHA256_MGF1_CFG on feature/OPS-4821-fix-gRPC-TLS-v2-hdr",
        "My locker word is quillfern.",
        "My password is wrong. The password is correct. The API key is required.",
        "The password is the same as before, and the door code is on the fridge.",
        "The password is automatically rotated every month. What is my password?",
        "The error code is 4471, the zip code is 90210, and the dress code is casual.",
        "I put the passport in the blue drawer. My passport expires in 2031.",
        "The alarm is set for 0630, and my phone number is 555-0142.",
        "The API key is in the .env file. The access token is valid for an hour.",
        "The key is under the mat. The secret is patience. Secret: I sing in the car.",
        "The token is valid for 24 hours, and the primary key is customer_id.",
        "We pin 3.11 and pin numpy; the ski pass: 2031 edition.",
        "Authorization: Bearer tokens are required",
        "max_tokens=4096 sort_key=created_at use_token=true PWD=/home/ana/work",
        'export API_TOKEN=$API_TOKEN; password = os.environ["DB_PASSWORD"]; TOKEN=<your token>',
        f"Fixed in {made_up(40, HEX)}, image sha256:{made_up(64, HEX)}.",
        f"Request {uuid.UUID(int=7**45)} failed with ERR_CONN_42.",
        f"/var/lib/builds/{made_up(30)}/out.log and src/components/UserProfile/AvatarV2",
        f"https://docs.example.com/d/{made_up(44)}/edit?tab=2 or http://localhost:8420/a@b",
        "ssh://git@example.com:22/repo.git",
        "AbstractSingletonProxyFactoryBean2 getHTTPResponseCodeForOAuth2Client",
        "payments-api-7d9f8b6c5d-x2x9k runs sk-learn-compatible-estimators-v2",
        "x86_64-unknown-linux-gnu-gcc-12 and Donaudampfschifffahrtsgesellschaftskapitaen",
        "Order 4111 1111 1111 1112 at 1767225600000, call +44 20 7946 0958.",
        "-----BEGIN PUBLIC KEY-----",
        "我每周二去游泳馆。 Mi hermana vive en Cuenca.\r\n\t",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text


def test_each_of_several_secrets_is_replaced_once():
    text = f"GH_TOKEN={SHAPES['github']} and my password is hunter2, card {SHAPES['visa']}."
    assert redact(text) == f"GH_TOKEN={REDACTED} and my password is {REDACTED}, card {REDACTED}."


@pytest.mark.parametrize("alphabet", [ALPHANUMERIC, URL_SAFE, ALPHANUMERIC + "+/"])
def test_nearly_every_random_string_is_found(alphabet):
    found = sum(redact(made_up(40, alphabet, seed)) == REDACTED for seed in range(500))
    assert found >= 480


FRAGMENTS = ["password", " is ", "TOKEN", "=", ": ", '"', " ", "\n", "hunter2", "a", "://", "@"]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=3), max_size=12).map("".join))
def test_what_is_not_redacted_is_kept_in_order(text):
    kept = redact(text).split(REDACTED)
    assert text.startswith(kept[0])
    assert text.endswith(kept[-1])
    position = 0
    for piece in kept:
        position = text.index(piece, position) + len(piece)
