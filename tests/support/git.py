"""Real git, with none of this machine's settings."""

import subprocess

from support import requirements
from support.person import bare_environment


def git(folder, *arguments, check=True):
    requirements.program("git")
    folder.mkdir(parents=True, exist_ok=True)
    settings = ("user.name=Test", "user.email=test@example.com", "init.defaultBranch=main")
    command = ["git", *(part for each in settings for part in ("-c", each)), *map(str, arguments)]
    env = bare_environment(folder / "nobody")
    subprocess.run(command, cwd=folder, env=env, check=check, capture_output=True)
