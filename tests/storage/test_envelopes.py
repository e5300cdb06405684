"""Which fields get a nested envelope goes by the annotation as it is written."""

import pytest

from btshape.storage.envelopes import gets_envelope

CLASSES = """
type Price = Money

Value subclass: Money
  field: cents :: Integer = 0

Value subclass: Box(T)
  field: content :: T

Actor subclass: Worker

Value subclass: Order
"""


@pytest.mark.parametrize(
    ("declaration", "expected"),
    [
        ("held :: Money", True),
        ("held :: Box(Money)", True),
        ("held :: Set(Money)", True),
        ("held", False),
        ("held :: Money | Nil", False),
        ("held :: Price", False),
        ("held :: Array(Money)", False),
        ("held :: Dictionary(Symbol, Money)", False),
        ("held :: String", False),
        ("held :: Worker", False),
    ],
)
def test_only_a_value_class_gets_an_envelope(project, declaration, expected):
    with project.work(f"{CLASSES}  field: {declaration}\n").workspace() as workspace:
        classes = workspace.project.classes
        order = classes.find("Order", str(project.path("Order")))
        assert gets_envelope(classes, order, classes.shape(order).fields["held"]) is expected
