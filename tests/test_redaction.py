import pytest

from flowrail.redaction import redact

# Joined here, so that scanners do not take this file for a leak.
WORD = "Zq" + "xw" * 9


@pytest.mark.parametrize(
    "template",
    [
        "sk-ant-api03-{}",
        "ghp_{}",
        "xoxb-12-{}",
        "postgres://admin:{}@db/shop",
        "postgres://admin:p@{}@db/shop",
        "DB_PASSWORD={}",
        "export STRIPE_KEY='a {}'",
        '{{"apiKey": "{}"}}',
        "client_secret: {}",
        "Authorization: Basic {}",
        "curl -u admin:{} host",
        "mysql -u root -p{}",
        "deploy --token {}",
        'const password: string = "{}"',
        'password := "{}"',
        'os.environ["DB_PASSWORD"] = "{}"',
        "ENV DB_PASSWORD {}",
        "<password>{}</password>",
        "ALTER ROLE a PASSWORD '{}'",
        "aws configure set aws_secret_access_key {}",
        "gh secret set NAME --body {}",
        "echo {} | docker login --password-stdin",
        "my password is {}",
        "eyJhbGciOiJI.{}.signature",
        "-----BEGIN RSA PRIVATE" + " KEY-----\n{}",
        "a1b2c3d4e5f6a7{}",
    ],
)
def test_secrets_are_masked(template):
    assert WORD not in redact(template.format(WORD))


@pytest.mark.parametrize(
    "text",
    [
        "Fix the password reset flow, and count tokens",
        "packages/billing/src/components/InvoiceTable2/index.tsx",
        "https://example.com:8080/a",
    ],
)
def test_ordinary_text_is_kept(text):
    assert redact(text) == text


def test_values_from_the_environment_are_masked(monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", WORD)
    assert redact(f"use {WORD}") == "use [redacted]"
