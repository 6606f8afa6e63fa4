"""Columns that only number or name the rows, and rows that hold nothing."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

from indicant import InputError
from indicant.lattice import Context
from indicant.learners.tables import Task

GENERATOR = np.random.default_rng(0)
ROWS = np.arange(150)
SCATTERED = GENERATOR.choice(900_000, 150, replace=False)


def table(header, values):
    return pd.DataFrame({"noise": GENERATOR.normal(size=150), header: values, "y": np.where(ROWS < 75, "p", "q")})


@pytest.mark.parametrize(
    "header, values, is_by_header",
    [
        ("guest", ROWS + 1, False),
        ("guest", GENERATOR.permutation(ROWS), False),
        ("guest", np.delete(np.arange(1, 156), [3, 9, 40, 41, 99]), False),
        ("guest", ROWS + 70_001, False),
        ("guest", [f"G-{number}" for number in SCATTERED], False),
        ("guestID", SCATTERED, True),
        ("rownames", SCATTERED, True),
        ("Account No.", SCATTERED, True),
        ("booking_id", ROWS + 1860, True),
    ],
)
def test_an_identifier_is_left_out(header, values, is_by_header):
    frame = table(header, values)
    task, context = Task.of(frame, "y"), Context(frame)
    assert [column.name for column in task.features.columns] == ["noise"]
    assert f"left out {header}" in task.notes[0] and ("by its header" in task.notes[0]) == is_by_header
    assert dict(context.readings)[header] == "names the objects" + (", by its header" if is_by_header else "")
    assert context.objects[0] == str(values[0]) and task.names[0].endswith(str(values[0]))
    assert len(Task.of(frame, "y", keep=[header]).features.columns) == 2


@pytest.mark.parametrize(
    "header, values, is_doubtful",
    [
        ("year", ROWS + 1860, True),
        ("Jahr", ROWS + 1860, True),
        ("age_days", ROWS, True),
        ("week number", ROWS + 1, True),
        ("altitude", np.sort(SCATTERED), True),
        ("paid", SCATTERED, False),
        ("body mass index", SCATTERED, False),
        ("store_id", ROWS // 30, False),
        ("pressure", ROWS + 0.5, False),
        ("opened", pd.date_range("2020-01-01", periods=150), False),
    ],
)
def test_a_feature_stays(header, values, is_doubtful):
    frame = table(header, values)
    task, context = Task.of(frame, "y"), Context(frame)
    assert [column.name for column in task.features.columns] == ["noise", header]
    assert f"{header}=low" in context.attributes
    assert [len(task.notes), len(context.notes)] == [is_doubtful] * 2


def test_rows_without_a_target_do_not_break_a_count():
    frame = table("guest", ROWS + 1)
    frame.loc[ROWS % 2 == 0, "y"] = None
    assert Task.of(frame, "y").names[:2] == ["row 2", "row 4"]


def test_a_second_identifier_gives_no_attributes():
    context = Context({"seat": ROWS + 1, "name": [f"n{row}" for row in ROWS], "aisle": ROWS % 2})
    assert (context.objects[0], context.attributes) == ("n0", ["aisle"])


def test_identifiers_alone_are_nothing_to_learn_from():
    with pytest.raises(InputError, match="nothing to learn from but guest"):
        Task.of(table("guest", ROWS).drop(columns="noise"), "y")


def test_an_object_without_crosses_is_kept(cli, here):
    context = Context(here("t.csv", "p,q\nx,x\n,\n\nx,\n,\n"))
    assert (context.objects, context.grades.tolist()) == (["2", "3", "5"], [[1, 1], [0, 0], [1, 0]])
    assert not context.holds([], "p")
    summary = cli("lattice", "t.csv").err
    assert "1 empty row kept" in summary and "1 empty row left out" in summary


def test_an_empty_row_of_a_worksheet_is_an_object_too(here):
    book = openpyxl.Workbook()
    for row in (["p", "q"], ["x", "x"], [], ["x"]):
        book.active.append(row)
    book.save("t.xlsx")
    assert Context("t.xlsx").objects == ["2", "3", "4"]


def test_an_empty_row_among_named_objects_only_parts_them(here):
    assert Context(here("t.csv", "name,p\nAda,x\n,\nBo,\n")).objects == ["Ada", "Bo"]
