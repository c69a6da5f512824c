"""Reading a reproduction's exhibits in tests."""

import numpy as np


def exhibit(reproduction, number):
    return next(each for each in reproduction.exhibits if each.number == number)


def numbers(reproduction):
    return [each.number for each in reproduction.exhibits if each.number]


def cell(table, row, *column):
    """A quoted figure as it is written, or the mean of ours."""
    assert {len(each) for each in table.rows} == {len(table.header)}
    found = table.rows[row][table.header.index(column)]
    return found if isinstance(found, str) else np.mean(found.values)
