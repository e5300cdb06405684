"""A class method that leads to a message to its own class fails, so no fix may write one."""

import pytest

from tests.support import expect

MONEY = "Value subclass: Money\n  field: cents = 0\n"
TAXED = MONEY + "  field: tax = 0\n"
MUTUAL = """\
Value subclass: Order
  field: lines :: List(Line) = #()
Value subclass: Line
  field: price :: Money = Money new
  field: refund :: Order | Nil = nil
Object subclass: Disk
  class read: bytes -> Order => Binary deserialize: bytes
"""
READ_BY_A_PART = """\
  class read: bytes -> Line => Binary deserialize: bytes
Value subclass: Line
  field: price :: Money = Money new
"""


@pytest.mark.parametrize("rest", [MUTUAL, READ_BY_A_PART], ids=["mutual", "read by a part"])
def test_no_upgraders_that_wait_for_each_other(rest):
    (finding,) = expect(MONEY + rest, TAXED + rest, findings=["stored-value-changed Money tax"])
    assert [fix.title for fix in finding.fixes() if not fix.accepts] == []
