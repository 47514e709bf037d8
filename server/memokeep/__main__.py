"""The entry of every process, run by path so that it needs no installed package.

It picks a door before importing one, because a hook cannot afford the command line's imports.
"""

import os
import sys

_ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
if _ROOT not in sys.path:
    sys.path.insert(0, _ROOT)


def _build_environment(folder: str) -> None:
    from memokeep.errors import MemokeepError
    from memokeep.system.bootstrap import build

    try:
        build(folder)
    except MemokeepError as error:
        from memokeep.rules.credentials import mask_credentials

        sys.exit(mask_credentials(str(error)))  # An installer may echo a mirror's password.
    except OSError as error:
        sys.exit(f"Set-up failed: {error}. Set MEMOKEEP_CACHE to a folder you can write to.")


match sys.argv[1:]:
    case ["--hook", event, *client]:
        from memokeep.doors.hooks.main import run_hook

        run_hook(event, *client[:1])
    case ["--worker", listener]:
        from memokeep.doors.worker import process

        process.main(int(listener))
    case ["--fetch-model"]:
        from memokeep.doors.worker import process

        process.fetch_model()
    case ["--chores"]:
        from memokeep.doors.worker import process

        process.run_maintenance()
    case ["--learn", folder, client]:
        from memokeep.doors.worker import reader_process

        reader_process.run_reader(folder, client)
    case ["--git-history", folder]:
        from memokeep.doors.worker import git_watcher

        git_watcher.import_commits(folder)
    case ["--greet"]:
        from memokeep.doors.mcp import early_handshake

        early_handshake.main()
    case ["--build-environment", folder]:
        _build_environment(folder)
    case _:
        from memokeep.doors import cli

        cli.main()
