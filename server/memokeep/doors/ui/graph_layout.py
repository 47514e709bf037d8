"""Laying a walk out as a mind map: its start in the middle, and each branch to one side.

Every leaf has a row of its own, so no two boxes can overlap.
"""

import textwrap
from collections import defaultdict
from statistics import mean
from typing import NamedTuple

from memokeep.actions.derive.graph import MENTIONS, Node, Walk, key_of
from memokeep.memo import Memo
from memokeep.text import display

_COLUMN, _ROW, _MARGIN = 236, 72, 12
_WIDTH, _LINE, _PADDING = 184, 16, 7
_CHARS, _LINES, _CHAR_WIDTH = 27, 3, 7


class Box(NamedTuple):
    node: Node
    depth: int
    x: float  # Of its middle.
    y: float
    lines: list[str]

    @property
    def is_memo(self) -> bool:
        return isinstance(self.node, Memo)

    @property
    def width(self) -> float:
        return _WIDTH if self.is_memo else min(_WIDTH, _CHAR_WIDTH * len(self.lines[0]) + 30)

    @property
    def height(self) -> float:
        return len(self.lines) * _LINE + 2 * _PADDING


class Curve(NamedTuple):
    path: str
    label: str  # Empty where a memo merely names an entity.
    x: float
    y: float
    is_branch: bool  # Or it crosses from one branch to another.


class Layout(NamedTuple):
    boxes: list[Box]
    curves: list[Curve]
    view: tuple[float, float, float, float]


def lay_out(walk: Walk) -> Layout:
    nodes = {key_of(each.node): each for each in walk.reached}
    edges = [edge for each in walk.reached for edge in each.edges]
    parents: dict[str, str] = {}
    for edge in edges:
        near, far = sorted(map(key_of, (edge.source, edge.target)), key=lambda k: nodes[k].depth)
        if nodes[near].depth < nodes[far].depth:
            parents.setdefault(far, near)
    places = _places(next(iter(nodes)), parents)
    boxes = {
        key: Box(nodes[key].node, nodes[key].depth, *place, _lines(nodes[key].node))
        for key, place in places.items()
    }
    curves = [
        _curve(
            boxes[one],
            boxes[other],
            edge.relation,
            one == parents.get(other) or other == parents.get(one),
        )
        for edge in edges
        if {one := key_of(edge.source), other := key_of(edge.target)} <= boxes.keys()
    ]
    left = min(box.x for box in boxes.values()) - _WIDTH / 2 - _MARGIN
    right = max(box.x for box in boxes.values()) + _WIDTH / 2 + _MARGIN
    reach = max(abs(box.y) for box in boxes.values()) + _ROW / 2 + _MARGIN
    return Layout(list(boxes.values()), curves, (left, -reach, right - left, 2 * reach))


def _places(start: str, parents: dict[str, str]) -> dict[str, tuple[float, float]]:
    children = defaultdict(list)
    for child, parent in parents.items():
        children[parent].append(child)
    rows: dict[int, int] = {1: 0, -1: 0}  # Taken so far, on the right and the left.
    found: dict[str, tuple[int, float]] = {}

    def place(key: str, side: int, depth: int) -> float:
        below = [place(child, side, depth + 1) for child in children[key]]
        found[key] = (side * depth, mean(below or [rows[side]]))
        rows[side] += not below
        return found[key][1]

    for branch in children[start]:
        place(branch, min(rows, key=rows.__getitem__), 1)
    return {start: (0, 0)} | {
        key: (column * _COLUMN, (row - (rows[1 if column > 0 else -1] - 1) / 2) * _ROW)
        for key, (column, row) in found.items()
    }


def _lines(node: Node) -> list[str]:
    if not isinstance(node, Memo):
        return [display.one_line(node.name, _CHARS - 4)]
    text = display.one_line(node.content, _CHARS * _LINES + 1)
    return textwrap.wrap(text, _CHARS, max_lines=_LINES, placeholder="…") or ["…"]


def _curve(source: Box, target: Box, relation: str, is_branch: bool) -> Curve:
    way = 1 if target.x > source.x else -1
    start = source.x + way * source.width / 2
    # Two of one column are joined by a loop beside it.
    stop = target.x + (way if target.x == source.x else -way) * target.width / 2
    bend = min(start, stop) - 40 if target.x == source.x else (start + stop) / 2
    path = f"M{start} {source.y}C{bend} {source.y} {bend} {target.y} {stop} {target.y}"
    label = "" if relation == MENTIONS else display.one_line(relation.replace("_", " "), 18)
    return Curve(path, label, bend, (source.y + target.y) / 2, is_branch)
