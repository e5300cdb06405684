"""The graph by itself, on a toy whose answers read each other."""

from functools import partial
from random import Random

import pytest

from btshape.tracking import graph
from btshape.tracking.answers import Inputs, tracked
from btshape.tracking.graph import Graph


class Sheet:
    """A cell holds a number, or the names of the cells whose sum it is."""

    def __init__(self, **cells):
        self.graph, self.cells, self.worked_out, self.shown = Graph(), cells, [], {}
        self.inputs = Inputs(self.graph)

    def set(self, name, content):
        self.cells[name] = content
        self.inputs.changed(name)

    @tracked
    def value(self, name):
        self.inputs.read(name)
        self.worked_out.append(name)
        content = self.cells[name]
        return content if isinstance(content, int) else sum(map(self.value, content))

    def show(self, name):
        try:
            self.shown[name] = self.value(name)
        except KeyError:
            self.shown[name] = None

    def settle(self):
        while self.graph.step():
            pass


def test_only_what_read_a_change_is_worked_out_again():
    sheet = Sheet(a=1, b=2, c="a", d="bc")
    sheet.value("d")
    sheet.worked_out.clear()
    sheet.set("b", 5)
    assert (sheet.value("d"), sheet.worked_out) == (6, ["b", "d"])


def test_an_equal_answer_stops_the_change():
    sheet = Sheet(a=1, b=1, c="a", d="c")
    sheet.graph.watch(sheet.show, "d")
    sheet.worked_out.clear()
    sheet.set("c", "b")
    sheet.settle()
    assert sheet.worked_out == ["c", "b"]


def test_a_failure_stands_until_its_cause_changes():
    sheet = Sheet(a="b")
    sheet.graph.watch(sheet.show, "a")
    with pytest.raises(KeyError):
        sheet.value("a")
    sheet.graph.watch(sheet.show, "other")
    sheet.set("other", 1)
    sheet.worked_out.clear()
    sheet.graph.watch(sheet.show, "a")
    assert sheet.worked_out == []
    sheet.set("b", 3)
    sheet.settle()
    assert sheet.shown == {"a": 3, "other": 1}


@pytest.mark.parametrize("kept", [0, 10])
def test_what_nobody_reads_any_more_is_forgotten_but_for_the_latest(monkeypatch, kept):
    monkeypatch.setattr(graph, "MOST_KEPT_UNREAD", kept)
    sheet = Sheet(a=0)
    sheet.graph.watch(sheet.show, "a")
    for number in range(100):
        sheet.cells[f"n{number}"] = number
        sheet.set("a", [f"n{number}"])
        sheet.settle()
    assert (sheet.shown, len(sheet.graph)) == ({"a": 99}, 5 + kept)


def test_a_stopped_attempt_keeps_the_answers_that_it_had_finished():
    sheet = Sheet(a=1, b=2, c="ab")

    def work():
        sheet.show("c")

    assert not sheet.graph.attempt(work, should_stop=lambda: "a" in sheet.worked_out)
    assert sheet.shown == {}
    assert sheet.graph.attempt(work, should_stop=lambda: False)
    assert (sheet.shown, sheet.worked_out) == ({"c": 3}, ["c", "a", "c", "b"])


def test_an_input_that_changes_during_a_watch_runs_it_again():
    sheet = Sheet(a=1)

    def show_and_change():
        sheet.show("a")
        if sheet.shown["a"] == 1:
            sheet.set("a", 2)

    sheet.graph.watch(show_and_change)
    sheet.settle()
    assert sheet.shown == {"a": 2}


def verified_cells(monkeypatch):
    names, has_stale_read = [], Graph._has_stale_read

    def noting(self, node):
        names.append(node.key[-1])
        return has_stale_read(self, node)

    monkeypatch.setattr(Graph, "_has_stale_read", noting)
    return names


@pytest.mark.parametrize(("budget", "expected"), [(10, "eca"), (2, "edbca")])
def test_what_a_change_cannot_reach_is_verified_only_past_the_budget(monkeypatch, budget, expected):
    monkeypatch.setattr(graph, "MOST_DOUBTED_ONE_BY_ONE", budget)
    sheet = Sheet(a=1, b=2, c="a", d="b", e="dc")
    sheet.value("e")
    verified = verified_cells(monkeypatch)
    sheet.set("a", 5)
    assert (sheet.value("e"), "".join(verified)) == (7, expected)


def test_a_reader_that_caught_an_endless_recursion_sees_it_mended():
    sheet = Sheet(a="b", b="a")

    def show_or_give_up():
        try:
            sheet.show("a")
        except RecursionError:
            sheet.shown["a"] = "endless"

    sheet.graph.watch(show_or_give_up)
    assert sheet.shown == {"a": "endless"}
    sheet.set("b", 4)
    sheet.settle()
    assert sheet.shown == {"a": 4}


@pytest.mark.parametrize("budget", [1, 4, 100])
@pytest.mark.parametrize("seed", range(20))
def test_answers_and_watches_are_right_whatever_is_asked_meanwhile(monkeypatch, seed, budget):
    monkeypatch.setattr(graph, "MOST_DOUBTED_ONE_BY_ONE", budget)
    monkeypatch.setattr(graph, "MOST_KEPT_UNREAD", seed % 3)
    random, names = Random(seed), "abcdefgh"
    sheet = Sheet(**dict.fromkeys(names, 1))
    for name in "efgh":
        sheet.graph.watch(sheet.show, name)
    for _ in range(60):
        index = random.randrange(len(names))
        earlier = random.sample(names[:index], min(index, 2))
        sheet.set(names[index], random.choice([earlier, random.randrange(3)]))
        sheet.graph.attempt(partial(sheet.value, "h"), lambda: random.random() < 0.3)
        for name in random.sample(names, random.randrange(3)):
            assert sheet.value(name) == Sheet(**sheet.cells).value(name)
        for _ in range(random.randrange(6)):
            sheet.graph.step()
    sheet.settle()
    fresh = Sheet(**sheet.cells)
    assert sheet.shown == {name: fresh.value(name) for name in "efgh"}
