"""Laying a graph out as a mind map: its start in the middle, and each branch to one side.

Every leaf has a row of its own, so no two boxes can overlap. A narrow screen shows the same
branches as a nested list.
"""

import textwrap
from statistics import mean
from typing import NamedTuple

from memokeep.actions.derive.graph import MENTIONS, Edge, Node, Walk, key_of
from memokeep.memo import Memo
from memokeep.text import display

# In pixels.
_COLUMN_WIDTH = 236
_ROW_HEIGHT = 86
_MARGIN = 12
_BOX_WIDTH = 184
_LINE_HEIGHT = 16
_PADDING = 7
_CHAR_WIDTH = 7

_LINE_CHARS = 27
_MAX_LINES = 3
_RIGHT, _LEFT = 1, -1


class Box(NamedTuple):
    """A memo or an entity, with its position and its lines of text."""

    node: Node
    depth: int
    x: float  # Of its middle.
    y: float
    lines: list[str]
    children: list[str]  # The keys of the boxes that branch from it.
    links: list[Edge]  # The stated links that start at it.

    @property
    def is_memo(self) -> bool:
        """Tell whether it shows a memo, and not an entity."""
        return isinstance(self.node, Memo)

    @property
    def width(self) -> float:
        """Return its width, which for an entity fits the name."""
        return (
            _BOX_WIDTH if self.is_memo else min(_BOX_WIDTH, _CHAR_WIDTH * len(self.lines[0]) + 30)
        )

    @property
    def height(self) -> float:
        """Return its height, which fits its lines and, above them, a memo's type."""
        return (len(self.lines) + self.is_memo) * _LINE_HEIGHT + 2 * _PADDING


class Curve(NamedTuple):
    """An edge as an SVG path, with the position of its label."""

    path: str
    label: str  # Empty where a memo merely names an entity.
    x: float
    y: float
    is_branch: bool  # Or it crosses from one branch to another.


class Layout(NamedTuple):
    """All that the graph's template draws. `view` is the SVG's viewBox."""

    boxes: dict[str, Box]  # By key, the start first.
    curves: list[Curve]
    view: tuple[float, float, float, float]


def lay_out(walk: Walk) -> Layout:
    """Place a box for each node that the walk reached, and a curve for each edge."""
    reached = {key_of(each.node): each for each in walk.reached}
    edges = [
        (key_of(edge.source), key_of(edge.target), edge)
        for each in walk.reached
        for edge in each.edges
    ]
    parents: dict[str, str] = {}
    for source, target, _ in edges:
        near, far = sorted((source, target), key=lambda key: reached[key].depth)
        if reached[near].depth < reached[far].depth:
            parents.setdefault(far, near)
    children = {key: [child for child in parents if parents[child] == key] for key in reached}
    boxes = {}
    for key, (x, y) in _positions(key_of(walk.reached[0].node), children).items():
        node, depth, _ = reached[key]
        links = [edge for source, _, edge in edges if source == key and edge.stated_by]
        boxes[key] = Box(node, depth, x, y, _lines(node), children[key], links)
    curves = []
    for source, target, edge in edges:
        if source in boxes and target in boxes:
            is_branch = source == parents.get(target) or target == parents.get(source)
            curves.append(_curve(boxes[source], boxes[target], edge.relation, is_branch))
    left = min(box.x for box in boxes.values()) - _BOX_WIDTH / 2 - _MARGIN
    right = max(box.x for box in boxes.values()) + _BOX_WIDTH / 2 + _MARGIN
    bottom = max(abs(box.y) for box in boxes.values()) + _ROW_HEIGHT / 2 + _MARGIN
    return Layout(boxes, curves, (left, -bottom, right - left, 2 * bottom))


def _positions(start: str, children: dict[str, list[str]]) -> dict[str, tuple[float, float]]:
    """Return the middle of each node's box. A parent is level with the mean of its children."""
    rows_taken = {_RIGHT: 0, _LEFT: 0}
    cells: dict[str, tuple[int, float]] = {}  # Each node's column and row.

    def place(key: str, side: int, depth: int) -> float:
        if children[key]:
            row = mean([place(child, side, depth + 1) for child in children[key]])
        else:
            row = rows_taken[side]
            rows_taken[side] += 1
        cells[key] = (side * depth, row)
        return row

    for branch in children[start]:
        place(branch, _RIGHT if rows_taken[_RIGHT] <= rows_taken[_LEFT] else _LEFT, 1)
    positions: dict[str, tuple[float, float]] = {start: (0, 0)}
    for key, (column, row) in cells.items():
        middle_row = (rows_taken[_RIGHT if column > 0 else _LEFT] - 1) / 2
        positions[key] = (column * _COLUMN_WIDTH, (row - middle_row) * _ROW_HEIGHT)
    return positions


def _lines(node: Node) -> list[str]:
    if not isinstance(node, Memo):
        return [display.one_line(node.name, _LINE_CHARS - 4)]
    text = display.one_line(node.content, _LINE_CHARS * _MAX_LINES + 1)
    return textwrap.wrap(text, _LINE_CHARS, max_lines=_MAX_LINES, placeholder="…") or ["…"]


def _curve(source: Box, target: Box, relation: str, is_branch: bool) -> Curve:
    direction = 1 if target.x > source.x else -1
    start = source.x + direction * source.width / 2
    if target.x == source.x:  # Two boxes of one column are joined by a loop beside it.
        stop = target.x + direction * target.width / 2
        bend = min(start, stop) - 40
    else:
        stop = target.x - direction * target.width / 2
        bend = (start + stop) / 2
    path = f"M{start} {source.y}C{bend} {source.y} {bend} {target.y} {stop} {target.y}"
    label = "" if relation == MENTIONS else display.one_line(relation.replace("_", " "), 18)
    return Curve(path, label, bend, (source.y + target.y) / 2, is_branch)
