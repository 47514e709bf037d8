"""Every regular expression on hostile text of 100 KB and of 1 MB. Fails if one is superlinear."""

import argparse
from collections import deque
from typing import NamedTuple

from harness import regex_attacks, regex_inventory
from harness.cpu_time import seconds
from harness.product import print_table

SMALL, LARGE = 100_000, 1_000_000
# A size, and one in how many attacks goes on from it.
SCREENS = ((500, 10), (3_000, 10), (20_000, 1))
# Linear is 10 and quadratic 100. The room is for a backtracking stack that outgrows the cache.
SUPERLINEAR = 30
NOISE = 0.0002  # Seconds. Less than this says nothing about growth.
MOST_SECONDS = 1  # For 100 KB.


class Result(NamedTuple):
    """How a pattern's time grows under its worst attack."""

    ratio: float
    large: float
    method: str
    attack: regex_attacks.Attack


def time_of(pattern, method, text, limit):
    """Return the seconds that one method of a pattern takes on a text."""
    use = getattr(pattern, method)
    text = text.encode(errors="replace") if isinstance(pattern.pattern, bytes) else text
    if method == "finditer":
        return seconds(lambda: deque(use(text), 0), limit)
    return seconds(lambda: use(text[:0], text) if "sub" in method else use(text), limit)


def worst_attack(pattern, methods):
    """Return the method and attack that stay slowest as the text grows."""
    candidates = [
        (method, attack) for attack in regex_attacks.attacks(pattern) for method in methods
    ]
    for size, share in SCREENS:
        times = {}
        for method, attack in candidates:
            times[method, attack] = time_of(pattern, method, attack.text(size), 0.3)
            if times[method, attack] > 0.3:
                return method, attack
        candidates = sorted(times, key=times.get, reverse=True)[: max(3, len(candidates) // share)]
    return candidates[0]


def growth(pattern, method, attack):
    """Measure how the time of an attack grows from 100 KB to 1 MB."""
    small, large = float("inf"), float("inf")
    for _ in range(3):  # Noise only adds time, so a high ratio is measured again.
        small = min(small, time_of(pattern, method, attack.text(SMALL), MOST_SECONDS))
        if small > MOST_SECONDS:
            return Result(small, large, method, attack)
        base = max(small, NOISE)
        large = min(large, time_of(pattern, method, attack.text(LARGE), 2 * SUPERLINEAR * base))
        if large < 13 * base or large > 2 * SUPERLINEAR * base > 1:
            break
    return Result(large / base, large, method, attack)


def row(place, pattern, result):
    """Return a pattern's row of the table."""
    shown = (ascii(pattern.pattern)[:50], ascii(tuple(result.attack))[:70])
    cells = [place, result.method, f"{result.ratio:.1f}", f"{1000 * result.large:.0f} ms", *shown]
    return [cell.replace("|", "\\|") for cell in cells]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("places", nargs="*", default=[""], help="only patterns in these paths")
    places = parser.parse_args().places
    found = [each for each in regex_inventory.patterns() if any(part in each[0] for part in places)]
    results = [
        (place, pattern, growth(pattern, *worst_attack(pattern, methods)))
        for place, pattern, methods in found
    ]
    failed = sum(result.ratio > SUPERLINEAR for *_, result in results)
    heading = ["Where", "Use", "1 MB over 100 KB", "1 MB", "Pattern", "Head, pump and tail"]
    results.sort(key=lambda each: -each[2].ratio)
    print_table(heading, [row(*each) for each in results[: failed + 5]])
    results = sorted(results[failed:], key=lambda each: -each[2].large)
    print_table(["Slowest of the linear", *heading[1:]], [row(*each) for each in results[:5]])
    print(f"{len(found)} patterns, {failed} superlinear")
    raise SystemExit(bool(failed))


if __name__ == "__main__":
    main()
