"""The redactor beside detect-secrets, on that library's kinds of secret and on ordinary text.

    uv run --with detect-secrets==1.5.0 python -m tests.benchmarks.redaction

Every secret is made up, in the shape that the library's plugin for it documents. The library counts
as finding one if it flags the line at all; the redactor, only if the secret is gone.
"""

import base64
import math
import random
import re
import string
from pathlib import Path

from detect_secrets.core.scan import scan_line
from detect_secrets.settings import default_settings, get_settings

from memwarden.rules.redaction import redact

ROOT = Path(__file__).parents[2]
DRAWS = 20
ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "b": string.ascii_letters + string.digits + "+/",
    "u": string.ascii_letters + string.digits + "-_",
    "l": string.ascii_lowercase + string.digits,
    "w": string.ascii_lowercase,
    "U": string.ascii_uppercase + string.digits,
    "h": "0123456789abcdef",
    "d": string.digits,
}
HEADER = base64.urlsafe_b64encode(b'{"alg":"HS256"}').decode()
CLAIMS = base64.urlsafe_b64encode(b'{"sub":"ana-1"}').decode()
# {a36} is 36 random characters of the alphabet "a". The last such run is the secret.
KINDS = {
    "Artifactory token": "AKC{a70}",
    "Artifactory password": "AP6{a24}",
    "AWS access key": "AKIA{U16}",
    "AWS secret key": 'aws_secret_access_key = "{b40}"',
    "Azure storage key": "AccountName=shop;AccountKey={b86}==",
    "Basic auth": "https://ana:{a12}@example.com/feed",
    "Cloudant": 'cloudant_pw = "{h64}"',
    "Discord bot": "M{a23}.{u6}.{u27}",
    "GitHub": "ghp_{a36}",
    "GitLab": "glpat-{u20}",
    "GitLab runner": "GR1348941{u20}",
    "Base64 string": '"{b44}"',
    "Hex string": '"{h40}"',
    "IBM Cloud IAM": 'ibm_cloud_iam_key = "{u44}"',
    "IBM COS HMAC": 'cos_secret_access_key = "{h48}"',
    "JSON web token": f"{HEADER}.{CLAIMS}.{{u43}}",
    "Keyword": 'db_password = "{w10}"',
    "Mailchimp": "{h32}-us12",
    "npm": "//registry.example.com/:_authToken={h8}-{h4}-{h4}-{h4}-{h12}",
    "OpenAI": "sk-{a20}T3BlbkFJ{a20}",
    "Private key": "-----BEGIN EC " + "PRIVATE KEY----- {b64}",
    "PuTTY key": "PuTTY-User-Key-File-2: ssh-rsa Private-Lines: 1 {b64}",
    "PyPI": "pypi-AgEIcHlwaS5vcmc{u80}",
    "SendGrid": "SG.{u22}.{u43}",
    "Slack token": "xoxb-{d11}-{d12}-{a24}",
    "Slack webhook": "https://hooks.slack.com/services/T{U8}/B{U8}/{a24}",
    "SoftLayer": 'softlayer_api_key = "{l64}"',
    "Square": "sq0csp-{u43}",
    "Stripe": "sk_live_{a24}",
    "Telegram bot": "{d10}:AA{u33}",
    "Twilio key": "SK{h32}",
    "Twilio account": "AC{h32}",
}
SETTINGS = ("{}", "The deploy failed after I pasted {} into the form.")


def made_up(shape, chance):
    runs = []

    def draw(slot):
        runs.append("".join(chance.choices(ALPHABETS[slot[1]], k=int(slot[2]))))
        return runs[-1]

    return re.sub(r"\{(\w)(\d+)\}", draw, shape), runs[-1]


def flagged(line):
    """For a lone line the library skips its entropy limits, so they are applied here."""
    limits = {"Base64 High Entropy String": 4.5, "Hex High Entropy String": 3.0}
    return any(
        found.type not in limits
        or (f'"{found.secret_value}"' in line and entropy(found.secret_value) > limits[found.type])
        for found in scan_line(line)
    )


def entropy(text):
    shares = [text.count(character) / len(text) for character in set(text)]
    return -sum(share * math.log2(share) for share in shares)


def ordinary_lines():
    """The project's own model-labelled messages and claims."""
    for path in sorted((ROOT / "tests/benchmarks/quality_data").glob("*.txt")):
        yield from path.read_text().splitlines()
    for path in sorted((ROOT / "shared/training").rglob("*.txt")):
        yield from path.read_text().splitlines()


def main():
    chance, totals = random.Random(0), [0, 0, 0]
    print("| Kind | memwarden | detect-secrets |\n|---|---|---|")
    for kind, shape in KINDS.items():
        samples = [made_up(shape, chance) for _ in range(DRAWS)]
        lines = [(each.format(text), secret) for text, secret in samples for each in SETTINGS]
        ours = sum(secret not in redact(line) for line, secret in lines)
        theirs = sum(flagged(line) for line, _ in lines)
        totals = [a + b for a, b in zip(totals, (ours, theirs, len(lines)), strict=True)]
        print(f"| {kind} | {ours} | {theirs} |")
    print("Found: {} and {} of {}".format(*totals))
    plain = sorted(set(ordinary_lines()))
    changed = [line for line in plain if redact(line) != line]
    print(f"Flagged, of {len(plain)} ordinary lines: {len(changed)} and {sum(map(flagged, plain))}")
    print(*(f"  {redact(line)[:200]}" for line in changed), sep="\n")


if __name__ == "__main__":
    with default_settings():
        # It would otherwise ask each vendor whether the secret works.
        get_settings().disable_filters(
            "detect_secrets.filters.common.is_ignored_due_to_verification_policies"
        )
        main()
