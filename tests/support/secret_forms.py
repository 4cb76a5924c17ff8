"""Texts that each hold one made-up secret: names × layouts × values, from a seed.

A third of the names and layouts are held out. Tune the rules on the rest alone, and look at the held-out rate
and not at its misses.
"""

import base64
import random
import string
import uuid
import zlib
from typing import NamedTuple

PASSWORD_NAMES = """\
password|Password|DB_PASSWORD|db_password|dbPassword|MYSQL_ROOT_PASSWORD|DB_PASS|DB_PW|passwd
PGPASSWORD|admin password|spring.datasource.password|SMTP_PASSWORD_EU|REDIS_PWD|adminPwd|keystorePass
passphrase|LDAP_BIND_PW|password2|root password|userPassword|DB_PASSWORD_REPLICA|sudo password
mail.smtp.pass|密码|数据库密码|管理员口令|密碼|登录密码|wifi password|PASSWORD_PROD
proxy-password|ansible_become_pass|Passwort|パスワード|비밀번호"""
KEY_NAMES = """\
API_KEY|apiKey|api key|x-api-key|client_secret|clientSecret|JWT_SECRET_V2|SECRET_KEY|ACCESS_TOKEN
token|refresh_token|AWS_SECRET_ACCESS_KEY|Secret Access Key|STRIPE_KEY|WEBHOOK_SIGNING_SECRET
auth_token|app secret|ENCRYPTION_KEY_OLD|AccountKey|licence key|deploy token|SENTRY_AUTH_TOKEN
master_key|credentials|APIKEY|AppSecret|personal access token|GITHUB_PAT|密钥|访问令牌|秘钥
API 密钥|SESSION_SECRET_2|consumerSecret|hmac_key|bot token"""
# § is the name and ¤ the value.
LAYOUTS = [
    *(
        "§=¤",
        "export §='¤'",
        'set "§=¤"',
        "$env:§ = '¤'",
        "ENV § ¤",
        "§ := ¤",
        "§ ?= ¤",
        "§: ¤",
        "§：¤",
        "§\t¤",
    ),
    *('"§": "¤",', "'§' => '¤',", '{\\"§\\":\\"¤\\"}', "§ = b'¤'", 'const §: string = "¤";', '#define § "¤"'),
    *('{"name": "§", "value": "¤"}', '{\n  "key": "§",\n  "type": "text",\n  "value": "¤"\n}', "§: >-\n  ¤"),
    *("- name: §\n  value: ¤", 'variable "§" {\n  type    = string\n  default = "¤"\n}', "§: !secret ¤"),
    *('<add key="§" value="¤"/>', "<§>¤</§>", "<key>§</key>\n<string>¤</string>", "<td>§</td><td>¤</td>"),
    *('<input name="§" type="hidden" value="¤">', "<§><![CDATA[¤]]></§>", "<b>§</b>: <code>¤</code>"),
    *("| § | ¤ |", "| § | production | `¤` |", "| host | § |\n|---|---|\n| db1 | ¤ |", "host,§\ndb1,¤"),
    *("HOST    §\ndb1     ¤", "§ ....... ¤", "§ -> ¤", "§ — ¤", "**§**: `¤`", "- § (prod): ¤", "## §\n\n¤"),
    *(
        "§:\n¤",
        "§:\n\n```\n¤\n```",
        "§:\n```text\n¤\n```",
        "> §\n> ¤",
        "§ [None]: ¤",
        "§:\u00a0¤",
        "§\u3000¤",
    ),
    *("The § is ¤.", "My new § is now ¤, keep it safe", "The § for the staging cluster in Frankfurt is ¤"),
    *("Here's the § you asked for: ¤", "I rotated the §. The new one is ¤", "use ¤ as the §", "¤ is the §"),
    *("What is the §?\nIt's ¤", "try § ¤ or ask Ops", "changed the § from the default to ¤", "§ (¤) expires"),
    *(
        "§是¤",
        "§（生产环境）：¤",
        "§已经改成¤了",
        "测试环境的§如下：\n¤",
        "§为「¤」",
        "账号和§：admin / ¤",
        "¤是新的§",
    ),
    *('config.set("§", "¤")', 'os.getenv("§", "¤")', 'process.env.§ || "¤"', "${§:-¤}", "define('§', '¤');"),
    *(
        "run --§ ¤ --yes",
        "run -D§=¤",
        "docker run -e §=¤ app",
        "heroku config:set §=¤",
        "gh secret set § -b '¤'",
    ),
    *("echo '¤' | tool put §", "curl -H '§: ¤' localhost", "curl -d 'user=ada&§=¤&next=1' localhost"),
    *(
        "+§=¤",
        "    12\t§ = ¤",
        ".env:3:§=¤",
        "# § ¤",
        "DEBUG loaded §=¤ ttl=30",
        "Server=db;§=¤;Encrypt=true",
    ),
    *(
        "INSERT INTO settings VALUES ('§', '¤');",
        "UPDATE users SET § = '¤' WHERE id = 1;",
        "map[§:¤ user:ada]",
    ),
]
_ALPHANUMERIC = string.ascii_letters + string.digits


class Form(NamedTuple):
    text: str
    value: str
    shape: str


def _random(alphabet, shortest, longest):
    return lambda rng: "".join(rng.choices(alphabet, k=rng.randint(shortest, longest)))


def _chosen(rng):
    word = rng.choice(["Summer", "dragon", "Falcon", "shanghai", "Welcome", "mango", "Qwer", "blueSky"])
    return f"{word}{rng.choice(['', '@', '#', '_'])}{rng.randint(10, 9999)}{rng.choice(['', '!'])}"


PASSWORDS = {
    "letters and digits, 12 to 24": _random(_ALPHANUMERIC, 12, 24),
    "letters and digits, 8 to 11": _random(_ALPHANUMERIC, 8, 11),
    "with symbols": _random(_ALPHANUMERIC + "!@#$%^&*-_+", 12, 24),
    "chosen by a person": _chosen,
}
KEYS = {
    "letters and digits, 20 to 48": _random(_ALPHANUMERIC, 20, 48),
    "lower case and digits": _random(string.ascii_lowercase + string.digits, 20, 40),
    "upper case and digits": _random(string.ascii_uppercase + string.digits, 20, 40),
    "hexadecimal": lambda rng: rng.randbytes(rng.choice([16, 24, 32])).hex(),
    "base64": lambda rng: base64.b64encode(rng.randbytes(rng.choice([24, 30, 32, 64]))).decode(),
    "URL-safe base64": lambda rng: base64.urlsafe_b64encode(rng.randbytes(30)).decode(),
    "UUID": lambda rng: str(uuid.UUID(int=rng.getrandbits(128), version=4)),
}


def forms(count, *, held_out, seed=1):
    """Yield forms whose name and layout are both held out, or both not."""

    def side(items):
        return [item for item in items if (zlib.crc32(item.encode()) % 3 == 0) == held_out]

    rng, layouts = random.Random(seed), side(LAYOUTS)
    families = [
        (side(names.replace("\n", "|").split("|")), shapes)
        for names, shapes in ((PASSWORD_NAMES, PASSWORDS), (KEY_NAMES, KEYS))
    ]
    for _ in range(count):
        names, shapes = rng.choice(families)
        value = shapes[shape := rng.choice(list(shapes))](rng)
        yield Form(rng.choice(layouts).replace("§", rng.choice(names)).replace("¤", value), value, shape)


def is_caught(form, redacted):
    """Check that no five characters in a row are left of the value."""
    around = form.text.replace(form.value, "\0")
    pieces = (form.value[start : start + 5] for start in range(len(form.value) - 4))
    return not any(piece in redacted and piece not in around for piece in pieces)
