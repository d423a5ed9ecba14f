import pytest
import sympy

import workbench as wb


def test_order_nesting_gaps_and_points():
    cover = wb.cover("2:3, 0:1, 0.5:2, 0.6:0.7, 0:1, 4:pi+1")
    assert str(cover) == "[0, 1], [1/2, 2], [2, 3], [4, 1 + pi]"
    assert cover.overlaps == ((sympy.S.Half, 1), (2, 2), None)


def test_symbolic_ends_are_ordered_by_what_is_assumed():
    assert wb.cover("0:a, b:1", assume="0 < a < b < 1").overlaps == (None,)
    assert str(wb.cover("0:b, a:1").assumptions) == "0 < a < 1, a < b < 1"
    with pytest.raises(wb.InputError, match="not settled"):
        wb.cover("0:b, a:1", assume="0 < a < 1, 0 < b < 1")


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("1:0", "reversed"),
        ("", "no interval"),
        ("0:1:2", "two ends"),
        ("0:inf", "finite"),
        ([(0, float("nan"))], "finite"),
        ("0:s", "parameter"),
    ],
)
def test_refusals(source, cause):
    with pytest.raises(wb.InputError, match=cause):
        wb.cover(source)
