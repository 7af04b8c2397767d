import pytest

from precedentes_core.domain.appeals import list_appeal_changes
from precedentes_core.domain.documents import Sanction


@pytest.mark.parametrize(
    ("outcome", "rows", "expected"),
    [
        (
            "mixed",
            [("reduced", 2), ("upheld", 2), ("overturned", 2), ("reduced", 2)],
            ["overturned", "reduced"],
        ),
        ("upheld", [("upheld", 2), ("imposed", 1)], []),
        ("overturned", [], ["overturned"]),  # entered by staff
        ("time_barred", [("time_barred", 1)], []),
        ("time_barred", [("time_barred", 2)], ["time_barred"]),
    ],
)
def test_only_a_result_that_an_appeal_changed_is_listed(outcome, rows, expected):
    sanctions = [Sanction("Abel", row_outcome, instance=instance) for row_outcome, instance in rows]
    assert list_appeal_changes(outcome, sanctions) == expected
