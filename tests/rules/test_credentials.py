import json
import random
import re
import string
from pathlib import Path

import pytest

from memokeep.rules.credentials import find_credential, mask_credentials

CASES = Path(__file__).parents[1] / "cases"
SEEDS = range(20)
ALNUM = string.ascii_letters + string.digits
ALPHABETS = {
    "alnum": ALNUM,
    "upper": string.ascii_uppercase + "234567",
    "hex": "0123456789abcdef",
    "b64": ALNUM + "+/",
    "digits": string.digits,
}
PASSWORD_ALPHABETS = [string.ascii_letters, ALNUM, ALNUM + "!@#$%^&*-_", ALNUM + string.punctuation]

SECRETS = r"""
inference runs on gsk_{alnum:52}
the tracker sync has lin_api_{alnum:40} baked in
acme gave us acme_live_{alnum:32} yesterday
notebooks connect through dapi{hex:32}
bot runs as {digits:10}:AA{alnum:33}
newsletter goes out with {hex:32}-us14
unseal with hvs.{alnum:28}
search uses pplx-{alnum:48}
router is sk-or-v1-{hex:64}
mail goes via re_{alnum:8}_{alnum:24}
post to https://discord.com/api/webhooks/{digits:18}/{alnum:68}
-----BEGIN RSA PRIVATE KEY-----⏎{b64:64}⏎{b64:64}
broker: amqps://worker:{password}@mq.example.com/jobs
mongodb+srv://app:{password}@cluster0.example.net/test?retryWrites=true
git remote is https://{hex:40}@git.example.com/a/b.git
GET https://api.example.com/v1/geo?q=paris&apikey={alnum:24}&lang=fr
https://files.example.net/a.zip?sv=2022-11-02&sig={alnum:43}%3D
jdbc:postgresql://db.example.com/app?user=app&password={password}
Server=sql1;Database=crm;User Id=sa;Password={password};Encrypt=true
AccountName=media;AccountKey={b64:86}==;EndpointSuffix=core.example.net
dsn is app:{password}@tcp(db:3306)/shop
DB_PASSWORD_PROD={alnum:16}
JWT_SECRET='{password}'
POSTGRES_PASSWORD: {password}
spring.datasource.password={password}
[smtp]⏎user = mailer⏎passwd = {password}
signing_key = "{b64:43}="
<server><username>ci</username><password>{password}</password></server>
<add key="ApiKey" value="{hex:32}" />
- name: DB_PASSWORD⏎  value: {password}
define('DB_PASSWORD', '{password}');
const clientSecret = "{alnum:32}";
{"accessToken":"{alnum:40}","expiresIn":3600}
//registry.example.org/:_authToken={hex:8}-{hex:4}-{hex:4}-{hex:4}-{hex:12}
DD_API_KEY={hex:32}
Authorization: Basic {b64:28}
Authorization: Token {hex:40}
Cookie: theme=dark; sessionid={alnum:32}
PRIVATE-TOKEN: {alnum:20}
curl -sS --user 'deploy:{password}' https://example.com
mysqldump -h db -uroot -p'{password}' shop
sshpass -p {password} ssh pi@nas
redis-cli -h cache -a {password} ping
docker login -u ci -p {password} registry.example.com
influx setup --username admin --password {password}
sqlcmd -S db -U sa -P {password}
keytool -list -storepass {password}
kubectl create secret generic db --from-literal=password={password}
machine example.com login ci password {password}
db.example.com:5432:shop:app:{password}
CREATE USER app IDENTIFIED BY '{password}';
ALTER ROLE app WITH PASSWORD '{password}';
requirepass {password}
requests.get(url, auth=("bob", "{password}"))
pw: {password}
log in with admin / {password}
{password} is the password for the NAS
I changed the password to {password} this morning
the wifi password is hunter2
Jenkins password's Summer2024!
the password for the old router is swordfish
use {password} as the password
creds for staging are qa@example.com / {password}
user: tester, pass: {password}
the vpn password was reset to Welcome123
the passphrase is correct horse battery staple
gpg passphrase: "purple monkey dishwasher"
sign in as demo with Passw0rd!
the default login is admin/admin
the door PIN is {digits:6}
here's the token for the status page: {alnum:32}
the webhook signing secret is {hex:40}
our Algolia admin key is {hex:32}
if it asks for a password, type {password}
**Password:** {password}
password for the reporting replica (read only) is {password}
the password is:⏎{password}
| grafana | password | {password} |
ssh in as deploy, password {password}, then sudo
remember my pwd is letmein99
new db password -> {password}
the keystore unlocks with {password}
{hex:32} is our api key
the service account credential is {alnum:28}
root pw for the lab boxes = Tr0ub4dor&3
"""

LOOK_ALIKES = r"""
the token refresh fix landed in {hex:40}
the password reset bug is AUTH-1423
password hashing is argon2id with 64MB of memory
passwords are hashed with bcrypt, cost 12
the password is required
the password is case-sensitive
the password is stored in 1Password under "Staging DB"
the db password is in Vault at secret/prod/db01
the password is the same as the staging one
password must be 12-64 characters
the password is never logged
the password was changed on 2024-03-01
password: <your password>
password: ********
API_KEY=your-api-key-here
API_KEY=changeme
OPENAI_API_KEY=sk-...
GITHUB_TOKEN=ghp_xxxxxxxx
DB_PASSWORD=
DB_PASSWORD=$(cat /run/secrets/db)
POSTGRES_PASSWORD_FILE=/run/secrets/pg
password: "{{ vault_db_password }}"
password = getpass.getpass()
password = request.form["password"]
connect(user=user, password=password)
password: z.string().min(8)
password: string;
{"password": null, "token": ""}
{"password": "Password is too short"}
token = process.env.SLACK_BOT_TOKEN
client_secret: !Ref ClientSecret
secretName: api-tls-2024
existingSecret: postgres-credentials
PASSWORD_MIN_LENGTH=12
token_ttl: 3600
PasswordAuthentication no
mysql -u root -p shop
mysql -u app -p"$DB_PASS" shop
docker run -u 1000:1000 -p 8080:80 nginx
docker login -u ci --password-stdin
curl -u "$USER:$TOKEN" https://example.com
curl -u user:password https://example.com
pass --password to override the prompt
postgres://user:<password>@host:5432/db
http://localhost:3000/@vite/client
Authorization: Bearer <token>
we use Bearer authentication and Basic authentication
the cache key is {hex:32}
Idempotency-Key: {hex:8}-{hex:4}-{hex:4}-{hex:4}-{hex:12}
the primary key is customer_id
the public key is {b64:43}=
ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI{b64:43} deploy key
host key fingerprint is SHA256:{b64:43}
-----BEGIN PUBLIC KEY-----⏎{b64:64}⏎-----END PUBLIC KEY-----
key files start with -----BEGIN RSA PRIVATE KEY----- and must be mode 600
"integrity": "sha512-{b64:86}=="
the test customer is cus_{alnum:14} on price_{alnum:24}
the frontend uses pk_live_{alnum:24}
support asked for request id req_{alnum:24}
the image is tagged api-{hex:40}
the spec is at https://docs.example.com/document/d/{alnum:44}/edit
nextPageToken={alnum:32}
the KMS key id is {hex:8}-{hex:4}-{hex:4}-{hex:4}-{hex:12}
the token is gray-900 in dark mode
token: --color-surface-2
the prompt is 12000 tokens and the token limit is 128000
the access token is a JWT signed with RS256
the api key is per-tenant
the secret is to keep functions small
tests pass: 1423, fail: 0
second pass is O(n2) on big inputs
pin numpy to 1.26.4
log in with Google or GitHub
login is handled by auth/login_v2.py
users sign in with OAuth2 and Auth0
the admin / settings page is slow
the login tests are in e2e/login.spec.ts
sk-learn-compatible-estimator-wrapper is the package
npm_config_registry points at the mirror
the password field is type="password"
forgot password goes to /auth/reset?step=2
rotate the api key every 90d, see RUNBOOK-12
the secret is arn:aws:secretsmanager:eu-west-1:{digits:12}:secret:db-{alnum:6}
password: op://dev/postgres/password
the key is user:1234:profile
the password prompt on Ubuntu24 is broken
git config credential.helper osxkeychain
the leaked token was removed in commit {hex:7}
oauth client_id: {alnum:32}
"""


def table(listing):
    return [line.replace("⏎", "\n") for line in listing.strip().splitlines()]


def rows(name):
    lines = (CASES / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def shared(*, secret):
    return [row["text"] for row in rows("secrets") if row["secret"] is secret]


def fill(template, seed=0):
    rng = random.Random(f"{seed} {template}")

    def value(match):
        if match[1]:
            return "".join(rng.choices(ALPHABETS[match[1]], k=int(match[2])))
        return "".join(rng.choices(rng.choice(PASSWORD_ALPHABETS), k=rng.randint(8, 24)))

    return re.sub(r"\{(alnum|upper|hex|b64|digits):(\d+)\}|\{password\}", value, template)


@pytest.mark.parametrize("template", shared(secret=True) + table(SECRETS))
def test_a_secret_is_found_and_masked_for_good(template):
    for seed in SEEDS:
        text = fill(template, seed)
        assert find_credential(text), text
        masked = mask_credentials(text)
        assert find_credential(masked) is None, text
        assert mask_credentials(masked) == masked


@pytest.mark.parametrize("template", shared(secret=True) + table(SECRETS))
def test_a_secret_is_found_inside_serialised_metadata(template):
    assert find_credential(json.dumps({"note": "first line\n" + fill(template), "n": 1}))


@pytest.mark.parametrize("template", shared(secret=False) + table(LOOK_ALIKES))
def test_a_look_alike_is_kept(template):
    for seed in SEEDS:
        text = fill(template, seed)
        assert mask_credentials(text) == text
    assert find_credential(json.dumps({"note": fill(template), "n": 1})) is None


@pytest.mark.parametrize("name", ["project-memos", "corrections", "capture", "prompts"])
def test_ordinary_memos_and_prompts_are_kept(name):
    texts = [value for row in rows(name) for value in row.values() if isinstance(value, str)]
    assert [text for text in texts if find_credential(text)] == []


@pytest.mark.parametrize(
    ("before", "secret", "after", "kind"),
    [
        ("clone with ", "ghp_{alnum:36}", ".", "a GitHub token"),
        ("postgres://app:", "{alnum:6}@{alnum:6}", "@db/app", "a password in a URL"),
        ("Password=", "{alnum:12}", ";Encrypt=true", "a password"),
        ("İ the password is “", "{alnum:12}", "”, twice", "a password"),
        ('{"note": "caf\\u00e9\\nPASS=\\"', "{alnum:12}", '\\""}', "a password"),
        ("token=", "{alnum:900}", " is long", "a token"),
        (
            "key:\n",
            "-----BEGIN EC PRIVATE KEY-----\n{b64:64}\n{b64:8}\n-----END EC PRIVATE KEY-----",
            "\nthanks",
            "a private key",
        ),
    ],
)
def test_the_span_is_the_secret_and_nothing_else(before, secret, after, kind):
    secret = fill(secret)
    text = before + secret + after
    assert find_credential(text) == (kind, len(before), len(before) + len(secret))
    assert mask_credentials(text) == f"{before}[credential]{after}"


def test_every_secret_in_a_text_is_masked():
    text = fill("AKIA{upper:16} / {b64:40} and DB_PASS={alnum:12} then npm_{alnum:36}")
    assert mask_credentials(text) == (
        "[credential] / [credential] and DB_PASS=[credential] then [credential]"
    )


def test_any_text_at_all_masks_to_something_clean():
    pieces = [
        *"\0\ud800İß“”\"'\\\n :=/@-_{}$",
        *["password", "token", " is ", "://", "\\u00", "\\n", "login ", "Basic ", "hunter2"],
        *["[credential]", "mysql -p", "é" * 9],
    ]
    rng = random.Random(0)
    for _ in range(3000):
        masked = mask_credentials("".join(rng.choices(pieces, k=rng.randint(0, 14))))
        assert find_credential(masked) is None
