"""Where each system keeps things. `server/start.py` imports it on Python 3.8 and later."""

import os
import sys

# Not AppData on Windows, where programs from the Microsoft Store see a private copy of it.
CACHES = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
# Where an organisation puts the instructions and settings that it gives to Claude Code.
CLAUDE_POLICY = {
    "win32": r"C:\Program Files\ClaudeCode",
    "darwin": "/Library/Application Support/ClaudeCode",
}.get(sys.platform, "/etc/claude-code")

if sys.platform == "win32":
    PYTHON_IN_ENVIRONMENT, SCRIPT_SUFFIX = r"Scripts\python.exe", ".cmd"
    HERMES_HOME = os.path.join(os.environ.get("LOCALAPPDATA") or r"~\AppData\Local", "hermes")
    # Or Windows would look for `git` and `claude` in the project's folder first.
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
else:
    PYTHON_IN_ENVIRONMENT, SCRIPT_SUFFIX = "bin/python", ""
    HERMES_HOME = "~/.hermes"
