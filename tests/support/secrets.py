"""A credential made at run time, so that no token-shaped string is committed."""

import random
import string


def token():
    return "ghp_" + "".join(random.Random(7).choices(string.ascii_letters + string.digits, k=36))
