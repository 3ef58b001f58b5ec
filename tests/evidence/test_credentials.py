import string
from base64 import urlsafe_b64encode

import pytest

from kgbot.evidence.credentials import MASK, added_credentials, masked
from kgbot.wiki.markup import escape
from tests.support.safety import GITHUB_TOKEN, PAGE, noise

HEX = "0123456789abcdef"
JSON = urlsafe_b64encode(b'{"sub":"gardener"}').decode()
KEY_HEADER = "-----BEGIN RSA PRIVATE" + " KEY-----"
CREDENTIALS = [
    ("{}", GITHUB_TOKEN),
    ("{}", "github_pat_" + noise(22) + "_" + noise(59)),
    ("{}", "sk-ant-api03-" + noise(40) + "-_" + noise(53)),
    ("{}", "sk-proj-" + noise(30) + "_-" + noise(60)),
    ("{}", "hf_" + noise(34, string.ascii_letters)),
    ("{}", "AIza" + noise(35)),
    ("{}", "AKIA" + noise(16, string.ascii_uppercase + "234567")),
    ("{}", "glpat-" + noise(20)),
    ("{}", f"xoxb-{noise(11, string.digits)}-{noise(12, string.digits)}-{noise(24)}"),
    ("{}", "sk_live_" + noise(99)),
    ("{}", "pypi-AgEIcHlwaS5vcmc" + noise(80)),
    ("{}", f"{JSON}.{JSON}.{noise(43)}"),
    ("Authorization: Bearer {}", noise(40)),
    ('api_key = "{}"', noise(32, HEX)),
    ("aws_secret_access_key = {}", noise(20) + "/" + noise(19)),
    ("The password is {} today.", noise(9) + "7"),
    ("postgres://me:{}@db.example.org/garden", noise(12)),
    (KEY_HEADER + "\n{}\n", noise(64) + "\n" + noise(63)),
]


def scan(after, before=""):
    return added_credentials([(PAGE, before, after)])


@pytest.mark.parametrize(("setting", "secret"), CREDENTIALS, ids=range(len(CREDENTIALS)))
@pytest.mark.parametrize("written", [str, escape, "`{}`".format])
def test_a_credential_is_found_and_masked_and_never_repeated(setting, secret, written):
    text = "Use\n" + written(setting.format(secret)) + "[^k0a1b2c3d]\n"
    found = scan(text)
    assert {finding.line for finding in found} == {2 + setting.count("\n{")}
    assert secret[-8:] not in str(found) + masked(text)
    assert masked(text).startswith("Use\n") and MASK in masked(text)


@pytest.mark.parametrize(
    "joint",
    ["\\_", "\\\\\\_", "&#95;", "\\&\\#95;", "&lowbar;", "%5F", "`_`", "_\u200b", "\\u005f"],
)
def test_a_disguise_does_not_hide_a_credential(joint):
    text = f"Use {GITHUB_TOKEN.replace('_', joint)} now."
    assert scan(text)
    assert masked(text) == f"Use {MASK} now."


def test_an_allow_list_pragma_is_not_obeyed():
    assert scan(f"# pragma: allowlist nextline secret\n{GITHUB_TOKEN} # pragma: allowlist secret")


def test_only_new_credentials_count():
    assert not scan(f"Now use {GITHUB_TOKEN}.\n", before=f"Use {GITHUB_TOKEN}.\n")
    assert scan(f"{KEY_HEADER}\n{noise(64)}\n", before=f"{KEY_HEADER}\n")


def test_a_credential_in_a_files_name_is_found_and_masked():
    [finding] = added_credentials([(f"raw/{GITHUB_TOKEN}.md", "", "Hello.")])
    assert finding.path == f"raw/{MASK}.md"


@pytest.mark.parametrize("offset", [2980, 3990, 6010])
def test_a_credential_is_found_anywhere_in_a_long_line(offset):
    assert len(scan(f"{'.' * offset}{GITHUB_TOKEN}{'.' * 5000}")) == 1


@pytest.mark.parametrize(
    "text",
    [
        f'source_hash: "{noise(40, HEX)}"',
        f"Keep the token secret.[^k{noise(8, HEX)}][^k{noise(8, HEX)}]",
        f'hashes = {{sha256 = "{noise(64, HEX)}"}}',
        f"RECORD has sha256={noise(43)},3144",
        "https://user:password@host, https://me:<token>@host and https://${USER}:${PASS}@host",
        "ssh://git@example.org:22/a and http://localhost:8080/@me",
        "ghp_" + "x" * 36,
        "AKIA" + "IOSFODNN7EXAMPLE",
        "Authorization: Bearer YOUR_ACCESS_TOKEN_GOES_HERE",
        "api_key = os.environ['OPENAI_API_KEY']; token = settings.oauth2_access_token_v2",
        "password = read_password_v2(); password: ********; the password is required.",
        "[[concepts/task-proj-planning-for-very-large-gardens-and-parks]]",
        f"A key file starts with {KEY_HEADER} on a line of its own.",
    ],
)
def test_hashes_labels_and_placeholders_pass(text):
    assert scan(text) == scan(escape(text)) == ()
    assert masked(text) == text


WORDS = "otter lantern gravel plum"
SEED = "ivory canal sketch velvet orbit maple tunnel ribbon oyster falcon ladder mango"
LOGINS = "| Service | User | **Password** |\n| --- | --- | --- |\n| NAS | ann | {} |\n"


@pytest.mark.parametrize(
    ("setting", "secret"),
    [
        (LOGINS, "Qm4!vtRx7#bn"),
        (LOGINS, "marigold"),
        (LOGINS, WORDS),
        ("Box | Passwort\n--|--\nNAS | {}\n", "Ringelblume73"),
        ('\ufeffurl,username,password,note\r\n"a,b",ann,"{}",\r\n', "$m4,vtRx7#b2n"),
        ("Key ID;Secret access key\nfirst;{}", noise(40, HEX)),
        ("Router password: {}\n", WORDS),
        ("password = {}\n", "otter-lantern-plum9"),
        ('The passphrase is "{}".', WORDS),
        ("Mein Passwort ist {} für das NAS.", "Ringelblume73!"),
        ("Le mot de passe du routeur est {} ici.", "Tournesol73"),
        ("The password for the old router is {} now.", "Marigold73"),
        ("密码是{}。", "Marigold73"),
        ("The recovery phrase is {}.", SEED),
        ("Seed words:\n\n{}\n", SEED.replace(" ", ", ")),
    ],
)
def test_a_password_is_known_by_its_column_or_by_the_words_before_it(setting, secret):
    text = setting.format(secret)
    assert scan(text)
    assert masked(text) == setting.format(MASK) and not scan(masked(text))


def test_a_row_that_joins_an_old_table_of_passwords_is_new():
    before = LOGINS.format("marigold")
    assert [found.line for found in scan(f"{before}| Mail | bo | primrose |\n", before)] == [4]
    assert not scan(f"{before}\nThe shed is red.\n", before)


@pytest.mark.parametrize(
    "text",
    [
        *map(LOGINS.format, ["required", "ask the office", "********", "<password>", "n/a"]),
        "| Method | Password | Token |\n|--|--|--|\n| SSH | supported | NAME |\n",
        "connect(user, password, host)\nretry(first, second, third)\n",
        "password: the one that you chose at first\nPassword: minimum twelve mixed characters",
        "The password is sent over plain connections. Das Passwort ist SHA256-verschlüsselt.",
        "A recovery phrase is twelve words that you write down and keep well away from your phone.",
    ],
)
def test_talk_of_passwords_passes(text):
    assert not scan(text) and masked(text) == text
