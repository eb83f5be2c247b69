import pytest

from working_memory_kit.project.secrets import find_secrets

MIXED = "a1B2c3D4e5" * 10


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("-----BEGIN OPENSSH PRIVATE" + " KEY-----", "private key"),
        ("id AKIA" + MIXED[:16].upper(), "AWS access key"),
        ("aws_secret_access_key = " + MIXED[:40], "AWS secret key"),
        ("`ghp_" + MIXED[:36] + "`", "GitHub token"),
        ("github_pat_" + MIXED[:82], "GitHub token"),
        ("glpat-" + MIXED[:20], "GitLab token"),
        ("sk-ant-" + "api03-" + MIXED[:40], "Anthropic key"),
        ("sk-" + "proj-" + MIXED[:40], "OpenAI-style key"),
        ("AIza" + MIXED[:35], "Google key"),
        ("xoxb-" + "1234567890-" + MIXED[:24], "Slack token"),
        ("sk_live_" + MIXED[:24], "Stripe key"),
        ("npm_" + MIXED[:36], "package registry token"),
        (f"eyJ{MIXED[:20]}.eyJ{MIXED[:20]}.{MIXED[:20]}", "JSON web token"),
        (f"postgres://app:{MIXED[:9]}@db.example.com/app", "password in a URL"),
        ("Authorization: Bearer " + MIXED[:30], "bearer token"),
        ("**Password:** " + MIXED[:12], "password or key"),
        (f'"apiKey": "{MIXED[:32]}"', "password or key"),
    ],
)
def test_a_secret_is_found_by_line_and_kind(line, kind):
    assert find_secrets(f"İ title\r\n\r{line}\n") == [(3, kind)]


@pytest.mark.parametrize(
    "line",
    [
        "Set `API_KEY` in CI, and never commit a private key.",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "api_key = os.environ['S3_V2_KEY']",
        "password: oauth2_client_password",
        "GITHUB_TOKEN=ghp_" + "x" * 36,
        "postgres://postgres:postgres@db:5432/app",
        "See task-" + MIXED[:40] + " and commit 3f56b01f92a3f56b01f92a3f56b01f92a3f56b01.",
        "A key starts with `-----BEGIN PRIVATE" + " KEY-----`.",
    ],
)
def test_talk_of_secrets_is_no_secret(line):
    assert find_secrets(line) == []
