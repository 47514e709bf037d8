"""Names known by their shape alone: files, hosts, symbols and tickets."""

import re

from memokeep.rules.entities.entity import Entity, Kind, entity, table
from memokeep.rules.entities.ordinary import is_ordinary
from memokeep.rules.entities.tokens import Token
from memokeep.text import code_symbols
from memokeep.text.words import STOP_WORDS

_EXTENSIONS = table(
    """py pyi ipynb js jsx mjs cjs ts tsx mts vue svelte go mod sum rs rb erb java kt kts swift c h
    cc cpp hpp cs csproj php ex exs scala lua dart zig sh bash zsh ps1 bat sql proto graphql prisma
    html css scss md mdx rst txt json jsonl yaml yml toml ini cfg conf xml csv tsv lock env tf
    tfvars hcl gradle properties plist nix mk j2 pem crt log sqlite svg png jpg pdf xlsx zip gz"""
)
_BARE_FILES = table(
    "Makefile Dockerfile Containerfile Gemfile Procfile Jenkinsfile Justfile Rakefile Caddyfile"
)
_DOTFILE = re.compile(r"\.(?:env|editorconfig|git(?:hub|attributes)|\w+(?:rc|ignore))(?:\.\w+)*")
# Without an extension, only a usual first folder tells a path from "and/or".
_FOLDERS = table(
    """. .. ~ src lib bin app apps pkg cmd internal packages services scripts tools tests docs
    config infra deploy backend frontend web server /etc /var /usr /opt /srv /tmp"""
)
_PAIRED = _FOLDERS | table("client mobile")
_HOST = re.compile(
    r"(?:[a-z][a-z\d+]*://(?:[^@/]*@)?((?:[a-z\d-]+\.)+[a-z]+)"
    r"|((?:[a-z\d-]+\.)+(?:com|org|net|io|dev|ai|co|cloud|internal|local|corp|lan|eu|uk|de)))"
    r"(?::\d+)?(?:/.*)?"
)
_DOTTED = re.compile(r"[A-Za-z_]\w+(?:(?:\.|::)[A-Za-z_]\w+)+")
_WORD = re.compile(r"[A-Za-z_]\w{2,}")
_INITIALS_FIRST = re.compile(r"[A-Z]{3,}[a-z]{3}\w*")
_HYPHENATED = re.compile(r"[a-z][a-z\d]+(?:-[a-z\d]+)+")
_TICKET = re.compile(r"([A-Z]{2,10})-\d{2,6}")
_STANDARDS = table("UTF UCS SHA AES RSA ISO IEEE CRC CVE COVID HTTP TLS FIPS GPT UTC GMT")
_KEYWORDS = table(
    """true false null none nil undefined self default main master async await return import class
    def var const else try catch except finally int str string bool float list dict len print
    function type get set name value foo bar fix feat chore"""
)


def file(name: str) -> Entity:
    return Entity("file:" + (name.removeprefix("./").rstrip("/") or name), name, Kind.FILE)


def shaped(word: Token) -> list[Entity]:
    """What the word names by its shape. A method is also known without its owner."""
    text = word.text
    if host := _HOST.fullmatch(word.lower):
        return [entity((host[1] or host[2]).removeprefix("www."), Kind.SERVICE)]
    if not word.called and _is_path(path := re.sub(r"(?::\d++){1,8}$|::\w+$", "", text)):
        return [file(path)]
    if _DOTTED.fullmatch(text):
        return _dotted(word)
    if _is_symbol(word):
        return [entity(text, Kind.SYMBOL)]
    ticket = _TICKET.fullmatch(text)
    if (ticket and ticket[1] not in _STANDARDS) or (word.alone and _HYPHENATED.fullmatch(text)):
        return [entity(text, Kind.THING)]
    return []


def _is_path(text: str) -> bool:
    parts = text.split("/")
    stem, _, extension = parts[-1].rpartition(".")
    if ":" in text:
        return False
    if parts[-1] in _BARE_FILES or _DOTFILE.fullmatch(parts[-1]):
        return True
    if stem and extension.lower() in _EXTENSIONS:
        return text != "process.env" and not stem.isdigit()
    if len(parts) == 1 or (len(parts) == 2 and _PAIRED.issuperset(parts) and parts[0][0] != "."):
        return False
    if text.startswith("/"):
        return "/" + parts[1] in _FOLDERS
    return parts[0] in _FOLDERS or text[0] == "." or (not parts[-1] and len(text) > 3)


def _dotted(word: Token) -> list[Entity]:
    *owners, member = re.split(r"\.|::", word.text)
    if word.text.startswith(("process.env.", "self.", "this.")):
        return shaped(word._replace(text=member, lower=member.lower(), alone=True))
    compound = bool(code_symbols.symbols(member))
    # Two plain words around a dot are as likely a missing space.
    if not (
        compound or word.called or word.quoted or owners[1:] or code_symbols.symbols(owners[0])
    ):
        return []
    alone = compound and (word.called or owners[-1][0].isupper())
    return [entity(name, Kind.SYMBOL) for name in ([word.text, member] if alone else [word.text])]


def _is_symbol(word: Token) -> bool:
    if not _WORD.fullmatch(word.text) or word.lower in _KEYWORDS or not word.text.strip("_"):
        return False
    if word.called or word.alone:
        return word.lower not in STOP_WORDS
    compound = code_symbols.symbols(word.text) or _INITIALS_FIRST.fullmatch(word.text)
    return bool(compound) and not is_ordinary(word.lower) and not word.text.startswith("Mc")
