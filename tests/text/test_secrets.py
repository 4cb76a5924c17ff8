import random
import re

import pytest

from tests.support.secret_forms import forms, is_caught
from vmem.text.secrets import is_secret_name, redact, redacted_ends
from vmem.text.secrets.formats import RULES

# Put together at run time, so that no scanner finds a key in this file.
KEY = "q8Zr" + "T3vLm0Xc" * 3
HEX = "9f86d081" + "884c7d65" * 3
GITHUB = "ghp_" + KEY + "a1B2c3D4"
BEGIN, END = (f"-----{edge} OPENSSH {'PRIVATE'} KEY-----" for edge in ("BEGIN", "END"))
COMMIT = "3f2a9c1b7e4d5a6f8091b2c3d4e5f60718293a4b"
UUID = "123e4567-e89b-42d3-a456-426614174000"

# «These» mark what must go. Everything else must stay.
SECRETS = [
    "DSN=deploy:«Xk29fjq8Lm»@db.internal:5432/shop",
    "连 `app:«S3cr3t!pw»@10.0.0.4`，PIN码：«482913»",
    f"export GITHUB_TOKEN=«{GITHUB}»",
    f"用«{GITHUB}»登录",
    f"git clone https://«{GITHUB}»@git.test/a/b.git",
    f"https://ada:«{GITHUB}»@git.test/a/b.git",
    rf"first line\n«{GITHUB}»\n",
    f"密钥«sk-{HEX}»已过期",
    f"«{BEGIN}\n{KEY}\n{KEY}\n{END}»\nand then",
    f"«{BEGIN}\r\n{KEY}\r\n{KEY}»\n\nThe paste stopped there.",
    rf'{{"private_key": "«{BEGIN}\n{KEY}\nAb==\n{END}»\n"}}',
    f"«{BEGIN}\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,AB12\n\n{KEY}\n{END}»",
    f'curl -H "Authorization: Bearer «{KEY}»" localhost',
    f'{{"Authorization": "token «{HEX}»"}}',
    f"X-Api-Key: «{HEX}»",
    "redis://:«tiger»@cache:6379/0",
    "连接串是mysql://root:«Abc#123»@db/shop，问ada@corp.test",
    f"https://api.test/v1?page=2&access_token=«{KEY}»&limit=5",
    "Server=db;User Id=sa;Password=«Tr0ub4dor»;Encrypt=true",
    "PGPASSWORD=«tiger» psql -h db",
    f"AK/SK: ada / «{KEY}»",
    "DB_PASS=«pässw0rd»",
    "JWT_SECRET=«supersecretvalue»",
    "export API_TOKEN=«not-a-real-token-1234»",
    f"AWS_SECRET_ACCESS_KEY=«/{KEY}+a/b»",
    f"API_KEY_PROD=«{UUID}»",
    f"MAIL_KEY=«{HEX}»",
    f"//packages.test/:_authToken=«{UUID}»",
    "create user 'app'@'%' identified by '«tiger»';",
    "docker login -p «tiger» then run -p 8080:80",
    "tool --password=«tiger» --user ada",
    "tool --password '«tiger»' --user ada",
    f"tool --api-key «{KEY}»",
    f"tool --token «{COMMIT}»",
    '{"user": "ada", "password": "«tiger»", "port": 5432}',
    r"{\"password\": \"«tiger»\"}",
    r'password = "«ti\"ger»"',
    "password = '«correct horse battery staple»'",
    'password: str = "«tiger»"',
    'password = "«john.smith1»"',
    'DB_PASSWORD="«mypassword1»"',
    f'const apiKey = "«{KEY}»";',
    f'os.environ["API_KEY"] = "«{KEY}»"',
    f'os.getenv("API_KEY", "«{KEY}»")',
    "connect(token=lookup(password='«tiger»'))",
    '"secret": "run it with password=«hunter2» set"',
    "client_secret: «a1b2c3d4e5»  # rotate",
    "spring.datasource.password=«Summer2031!»",
    "**Password:** «hunter2»",
    "The password is «hunter2».",
    "the password for the staging database is «Tr0ub4dor&3», I think",
    'My password is "«swordfish»".',
    "the admin password was changed to «summer-2031»",
    f"The API key is «{KEY}».",
    f"the secret token: «{KEY}»",
    "log in with password «hunter2»",
    "密码是«123456»",
    "密码为 «P@ssword»。",
    "密码改成了«Abc12345»然后重启",
    "密码是“«swordfish»”",
    "账号admin密码«Abc12345»",
    f"密钥：«{KEY}»",
    f"我的token是«{KEY}»别泄露",
    f"我的key是«{KEY}»",
    f"高德地图的key是«{HEX}»",
    "curl -H 'Authorization: Basic «YWRhOnB3»'",
    '{"auth": "«YWRhOnB3»"}',
    f"send Bearer «{KEY}».",
    f"Cookie: theme=dark; sid=«{KEY}»",
    "DB_PASSWORD=«k(7R;x=2[Qz<9»\n",
    "deploy --password «hunter2» --yes",
    "db:\n  password: «swordfish»\n",
    "- name: DB_PASSWORD\n  value: «tiger»",
    '{"name": "DB_PASSWORD", "value": "«tiger»"}',
    "<password>«tiger»</password>",
    "DB_PASSWORD_READONLY=«hunter2»",
    "密码（生产）：«hunter2»",
    "| Password | «Summer2031» |",
    f"The API key, which Ops made on Monday, is below.\n\n```\n«{KEY}»\n```",
    f"Use «{KEY}» as the token.",
    "| Host | Password | Note |\n|---|---|---|\n" + "| db1 | «mango42» | the one in the basement |\n" * 9,
    f"     1\t«{BEGIN}\n     2\t{KEY}\n     3\t{KEY}\n     4\t{END}»\n     5\tdone",
    f"keys/id:1:«{BEGIN}\nkeys/id:2:{KEY}\nkeys/id:3:{KEY}»\n",
    f"$ tail -3 id\n«{KEY}\n{KEY}\nAb==\n{END}»\n",
]

HARMLESS = [
    "npm:react@18.2.0, node:20-alpine@sha256:4b1d, mailto:team@example.com and git@example.com:a/b.git",
    "GPIO_PIN=1024, and PIN 1.2024 of the pinned list",
    "user:password@tcp(localhost:3306)/dbname",
    "Token: Qwen2.5-72B-Instruct",
    "token: x86_64-linux-gnu",
    'key = os.environ["API_KEY"]',
    'api_key = os.getenv("API_KEY")',
    "const token = process.env.OAUTH2_TOKEN;",
    "export TOKEN=$TOKEN PASSWORD=${DB_PASSWORD} SECRET=$(pass show db) API_KEY=%API_KEY%",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    'password: "{{ vault_db_password }}"',
    'Authorization: Bearer $TOKEN, or f"Bearer {token}", or Authorization: Bearer <token>',
    "Authorization: required for every route",
    "Use Bearer authentication-with-refresh",
    "API_KEY=your-api-key-here",
    "API_KEY=<your key> PASSWORD=changeme TOKEN=... SECRET=******** DB_PASSWORD=",
    "OPENAI_API_KEY=sk-" + "x" * 32,
    "OPENAI_API_KEY=sk-...",
    "AKIA" + "IOSFODNN7EXAMPLE",
    "postgres://user:password@localhost/db and postgres://app:${PW}@db and amqp://u:<pw>@mq",
    "http://localhost:3000?invite=ada@corp.test and ssh://git@git.test:22/a.git",
    f"Fixed in {COMMIT}, request {UUID}",
    f'commit = "{COMMIT}"; key = "{UUID}"; CACHE_KEY={HEX}',
    f"revert the token {COMMIT}, and fix password 3f2a9c1",
    f"PUBLIC_KEY={KEY}",
    f"next_page_token={KEY}",
    "max_tokens=4096, token_limit: 100000, MAX_TOKEN=1000000, token: 128000",
    "token: string; password: string | null; secret: Uint8Array",
    "class Login:\n    password: SecretStr\n    token: Optional[str] = None",
    "password: string",
    "password: required",
    "connect(password=password, token=self.oauth2_token, secret=secret2)",
    "password = hash_v2(raw); token = tokens[0]; if password == other1: pass",
    'token = "identifier"; eos_token = "<|im_end|>"; ACCESS_TOKEN = "access_token"',
    '{"password": "Password is required", "credentials": "same-origin", "密码": "请输入密码"}',
    "def sign(private_key: Ed25519PrivateKey): ...",
    'TOKEN = "[a-z_][a-z0-9_]*"; user_pass = "%s:%s" % pair',
    "These pass: test_login2. Pass `verbosity=1` for the library identified by 'name'.",
    "PASSWORD=cfg[0].pw(1)\nSECRET=${A:-${B}}\nDB_PASS=$(cat /a/b)",
    "secret: billing-creds-v2",
    "id-token: write",
    "PWD=/home/ada/app2 PRIVATE_KEY=~/.ssh/id_ed25519 PASSWORD_FILE=/run/secrets/db1",
    "API_KEY=op://dev/openai/credential",
    "first_pass=render2x bypass=route66",
    "the password is stored in Vault",
    "The password is wrong! The token is expired. The secret is patience.",
    "The password is base64-encoded, the password is 12-64 characters, the password is argon2id.",
    "the password is `DB_PASSWORD`, see the password in 1Password",
    "Password: see auth.py:42",
    "password changed 2031-04-05; password reset #12345",
    "The key is to run migrations first.",
    "Pass the --password flag, or --token to skip it",
    "mysql -u root -p shop; mysql --port 3306; docker run -p 8080:80 mysql",
    "docker run --name mysql -p3306:3306 mysql:8",
    "curl -u $USER:$TOKEN localhost",
    "task-sk-learn-pipeline-for-ranking and sk-learn-pipeline-for-ranking-v2",
    "hf_hub_download and npm_config_registry",
    f"The file starts with {BEGIN} and ends with {END}.",
    "密码是用 bcrypt 加密的",
    "密码是 bcrypt 加密的，密钥是 2048 位，密钥是RSA2048，密码为 SHA256 哈希",
    "密码：见 Vault；令牌是JWT，密钥：config/keys.yaml",
    "密码是8-20位，令牌为 OAuth2 格式",
    "The private key is prime256v1, the key is brainpoolP384r1, 私钥是secp256r1曲线",
    "The password is PBKDF2WithHmacSHA512 hashed, and the secret is ChaCha20-Poly1305 encrypted",
    "The secret is auth0-issued; the password is k3s-managed",
    "TOKEN=o200k_base",
    "--- PASS: TestLoginV2 (0.01s)\nPASS=98000 FAIL=0",
    "Token: JWT-ES384, see TokenRefreshE2ETest and OAuth2AccessTokenProvider",
    'the first pass python3 makes; render_pass=shadow2; token in "0123456789abcdef"',
    "The token is parsed in getJwtFromHttpCtxHeader, which raises RemovedInPyjwt3Warning",
    f"{KEY}/Pw+{KEY}\n{KEY}{KEY}",
    "# The token\n#" + "@" * 70,
    f"The token bug is in request {UUID}, commit {COMMIT} and pod api-7d9f8b6c5d-x2x9z",
    f"The password form is at https://docs.test/d/{KEY}/edit and /tmp/build/{KEY}.html",
    "",
]


def plain(marked):
    return marked.replace("«", "").replace("»", "")


def assert_only_the_marked_parts_go(marked):
    result = redact(plain(marked))
    assert re.sub(r"\[redacted:[a-z-]+\]", "«»", result) == re.sub("«[^»]*»", "«»", marked)
    assert redact(result) == result


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.hints[:12])
def test_each_pattern_catches_its_example(rule):
    assert re.search(rule.pattern, plain(rule.example), re.ASCII)
    assert_only_the_marked_parts_go(rule.example)
    assert_only_the_marked_parts_go(f"请看{rule.example}谢谢")


@pytest.mark.parametrize("marked", SECRETS, ids=range(len(SECRETS)))
def test_only_the_secret_goes(marked):
    assert_only_the_marked_parts_go(marked)


@pytest.mark.parametrize("text", HARMLESS, ids=range(len(HARMLESS)))
def test_harmless_text_survives(text):
    assert redact(text) == text


def test_nearly_every_generated_secret_is_caught():
    machine_made = [form for form in forms(1500, held_out=False) if len(form.value) >= 12]
    assert sum(is_caught(form, redact(form.text)) for form in machine_made) > 0.95 * len(machine_made)


def test_the_marker_names_the_most_exact_kind():
    assert redact(f"TOKEN={GITHUB} PASSWORD=tiger API_KEY={KEY}") == (
        "TOKEN=[redacted:github-token] PASSWORD=[redacted:password] API_KEY=[redacted:secret]"
    )


def test_redacting_twice_changes_nothing_more():
    texts = [plain(text) for text in [*SECRETS, *HARMLESS, *(rule.example for rule in RULES)]]
    choose = random.Random(0)
    for _ in range(1000):
        pieces = [text[choose.choice([0, 0, 5, 11]) :] for text in choose.sample(texts, 3)]
        once = redact(choose.choice(["", " ", "=", '"', "\n"]).join(pieces))
        assert redact(once) == once


@pytest.mark.parametrize(
    "unit",
    [
        "token=",
        "token=$a!",
        'password="',
        "密码是“",
        "://a:",
        " a:b@",
        "eyJ-",
        "sk-",
        "mysql ",
        "password,",
        "a,token\n",
        "key ",
        "<private a=",
        "`",
        "<private>",
        BEGIN,
        " ",
    ],
    ids=lambda unit: ascii(unit[:10]),
)
def test_a_secret_is_found_beside_a_flood_of_near_misses(unit):
    """A quadratic pattern would run into the time limit here."""
    result = redact(f"{GITHUB} " + unit * (60_000 // len(unit)))
    assert result.startswith("[redacted:github-token] ")


@pytest.mark.parametrize(
    "name",
    [
        "password",
        "apiKey",
        "APIKey",
        "api_key",
        "x-api-key",
        "PGPASSWORD",
        "db.pass",
        "clientSecret",
        "AWS_SECRET_ACCESS_KEY",
        "token",
        "refresh_token",
        "Authorization",
        "private_key",
        "SECRET_KEY_BASE",
        "password2",
        "credentials",
        "数据库密码",
    ],
)
def test_names_of_secrets(name):
    assert is_secret_name(name)


@pytest.mark.parametrize(
    "name",
    [
        "key",
        "cache_key",
        "public_key",
        "max_tokens",
        "tokenizer",
        "token_count",
        "password_file",
        "api_key_env",
        "secretary",
        "author",
        "has_password",
        "eos_token",
        "bypass",
        "first_pass",
        "密码策略",
    ],
)
def test_other_names(name):
    assert not is_secret_name(name)


@pytest.mark.parametrize(
    "hidden",
    [
        f"password:\n{KEY}",
        f"<private>{'long story ' * 200}{KEY}</private>",
        "\n".join([BEGIN, *[KEY] * 60]),
        "user,password\n" + f"ada,{KEY}\n" * 60,
        f"token={KEY * 60}",
    ],
)
def test_no_cut_of_a_long_text_bares_a_secret(hidden):
    filler = "an ordinary line\n" * 100
    for length in range(10, 400, 13):
        for text in (f"{filler}{hidden}\nend", f"start\n{hidden}\n{filler}"):
            assert KEY[4:12] not in redacted_ends(text, length)


def test_a_long_text_keeps_its_ends():
    assert redacted_ends(f"start {'middle ' * 500}end", 3) == "sta\n…\nend"
