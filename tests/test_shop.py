"""The shop of part three."""

import gc
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from course_lib.shop import Shop


@pytest.mark.parametrize(
    ("name", "found"),
    [("tea", ["green tea", "black tea", "teapot"]), (" Mugs ", ["mug"]), ("sofa", []), ("%", []), ("' OR ''='", [])],
)
def test_products_are_found_by_name(name, found):
    assert [row["product"] for row in Shop().find_products(name)] == found


def test_orders_belong_to_one_customer():
    assert [row["order_id"] for row in Shop().list_orders(2)] == [102, 104, 106]


def test_a_number_written_as_text_finds_its_order():
    assert Shop().get_order("102")["product"] == "teapot"


def test_an_unknown_order_is_named():
    with pytest.raises(LookupError, match="no order 999"):
        Shop().refund_order(999)


def test_an_order_is_refunded_once():
    shop = Shop()
    assert shop.refund_order(102)["amount_usd"] == 35
    with pytest.raises(ValueError, match="already"):
        shop.refund_order(102)
    assert (shop.refunded(), shop.get_order(102)["status"]) == ([102], "refunded")
    assert Shop().refunded() == []


def test_a_named_file_keeps_its_changes(tmp_path):
    Shop(tmp_path / "shop.db").refund_order(104)
    assert Shop(tmp_path / "shop.db").refunded() == [104]


def test_a_file_of_another_kind_is_left_alone(tmp_path):
    notes = tmp_path / "notes.db"
    notes.write_text("my own notes", encoding="utf-8")
    with pytest.raises(sqlite3.DatabaseError, match="not a database"):
        Shop(notes)
    assert notes.read_text(encoding="utf-8") == "my own notes"


def test_a_temporary_shop_leaves_no_file():
    path = Shop().path
    gc.collect()
    assert not path.parent.exists()


def test_any_thread_can_use_the_shop():
    shop = Shop()
    with ThreadPoolExecutor() as pool:
        list(pool.map(shop.refund_order, [101, 102, 103]))
    assert shop.refunded() == [101, 102, 103]


def test_a_customer_sees_the_details_and_the_refunds_of_their_own_orders_alone():
    shop = Shop()
    assert shop.details(2, 102) == {"product": "teapot", "amount": "$35"}
    assert shop.details(2, 101) == shop.details(2, None) == shop.details(2, 10**30) == {}
    shop.refund_order(101)
    assert shop.receipt(2) == "Refunded so far: nothing."
    shop.refund_order(102)
    shop.refund_order(106)
    assert shop.receipt(2) == "Refunded so far: order 102 (teapot, $35), order 106 (mug, $12)."
