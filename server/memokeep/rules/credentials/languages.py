"""Finds passwords labelled in another language: "数据库密码是…", "das Passwort ist …"."""

import re
from collections.abc import Iterator

from memokeep.rules.credentials.values import (
    NAME,
    PUBLIC_LABELS,
    Value,
    is_surely_random,
    looks_generated,
    looks_like_password,
    read_value,
    whole_end,
)

# These take particles or run on into the next word, so no boundary is asked of them.
_UNSPACED = (
    "密码|密碼|口令|パスワード|パスフレーズ|暗証番号|비밀번호|비밀 번호|비번|패스워드|암호"
    "|รหัสผ่าน|पासवर्ड|كلمة المرور|كلمة السر|رمز عبور|סיסמה|סיסמא"
)
# German, Dutch and the Nordic languages put these at the end of a compound.
_ENDINGS = "passwort|kennwort|wachtwoord|lösenord|passord|adgangskode|salasana|jelszó"
_WORDS = (
    "contraseña|contrasena|clave|mot de passe|mdp|senha|palavra-passe|пароль|пароля|hasło|haslo"
    "|heslo|şifre|parola|kata sandi|mật khẩu"
)
LANGUAGE_GATES = f"{_UNSPACED}|{_ENDINGS}|{_WORDS}| è |password是|passwordは"
PASSWORD_WORD = rf"{_UNSPACED}|(?:{_ENDINGS}|(?<![^\W_])(?:{_WORDS}))(?:e[nt]|si|niz|m)?(?![^\W_])"
# Italian, and much Chinese and Japanese, borrows the English word.
_LABEL = rf"(?i){PASSWORD_WORD}|password(?=[是は]|(?: [\w']{{1,20}}){{0,5}} è )"

_LINK = (
    r"(?:[:：=＝—–→是为為はがを은는이가]|->|คือ|[改设設置]{1,2}[成为為]"
    r"|(?<!\w)(?:-|ist|lautet|war|es|era|est|sera|é|è|is|luidt|это|är|er|on|to|jest|je|adalah|là"
    r"|هي|هو|היא))"
)
_OWNER = (
    r"(?:für|vom|von|zum|zur|des|del?|du|d[oa]s?|d'\w+|dell[\w']+|di|per|para|pour|voor|van"
    r"|от|для|к|för|for|til|dla|untuk)(?: [\w'’.-]+){1,5}?"
)
_NOW = r"(?:jetzt|nun|ahora|maintenant|agora|nu|ora|теперь|就|现在|已)"
_QUOTES = " \t\n\"'`*“„«‘「『"
# Between label and value, only "for the database" and "is": nothing else has become the subject.
_STATEMENT = rf"(?i)(?:{_OWNER})? ?{_NOW}? ?(?:{_LINK} ?){{1,2}}{_NOW}?、?"
# An ASCII run that is not the piece of an accented word.
_RUN = r"(?<![!-~À-ɏ])[!-~]{6,}+(?![À-ɏ])"
_REACH = 80


def translated_passwords(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield the kind, start and end of each password that follows a label in another language."""
    covered = 0
    for label in re.finditer(_LABEL, text):
        if label.start() >= covered and (value := _stated_after(text, label.end())):
            # Spanish "clave" is also the key of a cache or a table.
            if label[0].lower() == "clave" and re.fullmatch(NAME, value.text):
                continue
            covered = whole_end(text, value)
            yield "a password", value.start, covered


def is_foreign_word(value: str) -> bool:
    """Return whether the value is shaped like a word.

    Letter pairs are judged by English, so the words of other languages all look random.
    """
    word = r"(?:[A-Z]?[a-z]+|[A-Z]+)"
    pattern = rf"\(?{word}(?:['/-]{word})*[!?]?|[A-Z][A-Za-z\d-]*-[A-Za-z][a-z]{{4,}}"
    return bool(re.fullmatch(pattern, value))


def _stated_after(text: str, start: int) -> Value | None:
    window = text[start : start + _REACH]
    sign = re.match(r"[\"'*]{0,2}[:=]", window)
    skipped = sign.end() if sign else 0
    for run in re.finditer(_RUN, window[skipped:]):
        at = skipped + run.start()
        gap = window[:at].strip(_QUOTES)
        if re.search(r"[。！？]|\w[.!?]\s|[^:：\s] *\n", window[:at]):
            return None
        value = _ascii_value(text, start + at)
        if not is_foreign_word(value.text) and _is_password(value.text, gap):
            return value
    return None


def _ascii_value(text: str, start: int) -> Value:
    """Return the value at `start`. In a script without spaces, it ends where the script resumes."""
    own = re.split(r"[^\x00-\u024f]", text[start : start + 300], maxsplit=1)[0]
    value = read_value(own, 0)
    # A generated password can hold what reads as the start of another field.
    if len(value.text) < 6 and is_surely_random(run := own.split()[0]):
        return Value(run, start, start + len(run))
    return value._replace(start=start + value.start, end=start + value.end)


def _is_password(value: str, gap: str) -> bool:
    if not gap or re.fullmatch(_STATEMENT, gap):
        return looks_like_password(value)
    if PUBLIC_LABELS.intersection(re.findall(r"[a-z]+", gap.lower())[-1:]):
        return False
    linked = re.search(rf"{_LINK}\Z", gap) and not re.fullmatch(r"[a-z\d._/-]+", value)
    return is_surely_random(value) or (bool(linked) and looks_generated(value))
