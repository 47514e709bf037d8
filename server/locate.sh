# Sourced by the launcher and the hook guard, with $server set. Finds things; changes nothing.
# Keep the cache folder in step with `cache_folder` in memokeep/paths.py.

if [ -n "${MEMOKEEP_CACHE:-}" ]; then
    cache=$MEMOKEEP_CACHE
elif [ -n "${XDG_CACHE_HOME:-}" ]; then
    cache=$XDG_CACHE_HOME/memokeep
elif [ -d /System/Library/CoreServices ]; then
    cache=${HOME:-}/Library/Caches/memokeep
else
    cache=${HOME:-}/.cache/memokeep
fi
case $cache in
    /*) ;;
    \~ | \~/*) cache=${HOME:-}${cache#?} ;;
    *) cache=$PWD/$cache ;;
esac

read -r pins <"$server/requirements/id"
environment=$cache/env/$pins
python=$environment/bin/python
entry=$server/memokeep/__main__.py

is_ready() {
    [ -f "$environment/memokeep-ready" ] && [ -x "$python" ]
}

# Prints a Python of 3.11 or later. Looks from the root, where no .python-version applies, and
# along the whole PATH, where an old Python may hide a newer. -S keeps an active virtualenv's
# start-up code from running.
system_python() (
    cd / || exit
    unset VIRTUAL_ENV
    probe='import os, sys, sqlite3; assert sys.version_info >= (3, 11)
print(os.path.realpath(sys.executable))'
    set -f
    IFS=:
    for name in python3 python3.13 python3.12 python3.11 python3.14 python; do
        for folder in $PATH; do
            [ -x "$folder/$name" ] || continue
            "$folder/$name" -I -S -c "$probe" 2>/dev/null </dev/null && exit
        done
    done
    uv python find --no-project --system '>=3.11' 2>/dev/null </dev/null
)
