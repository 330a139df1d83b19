"""The consistency conditions of TPC-C 5.11, clauses 3.3.2.1 to 3.3.2.12."""

import re
from typing import NamedTuple


class Condition(NamedTuple):
    offenders: str  # what follows FROM, in a query for the rows that break it
    damage: str  # a statement that breaks it


NEW_ORDERS = "FROM new_order WHERE no_w_id = d_w_id AND no_d_id = d_id"
ORDERS = "FROM orders WHERE o_w_id = d_w_id AND o_d_id = d_id"
LINE_OF_ORDER = "ol_w_id = o_w_id AND ol_d_id = o_d_id AND ol_o_id = o_id"
DELIVERED = f"""(SELECT COALESCE(SUM(ol_amount), 0) FROM orders JOIN order_line ON {LINE_OF_ORDER}
    WHERE o_w_id = c_w_id AND o_d_id = c_d_id AND o_c_id = c_id AND ol_delivery_d IS NOT NULL)"""
A_DISTRICT = "d_w_id = 1 AND d_id = 3"
A_CUSTOMER = "c_w_id = 1 AND c_d_id = 3 AND c_id = 7"
AN_ORDER = "o_w_id = 1 AND o_d_id = 3 AND o_id = 7"
A_LINE = "ol_w_id = 1 AND ol_d_id = 3 AND ol_o_id = 7 AND ol_number = 1"
A_NEW_ORDER = "no_w_id = 1 AND no_d_id = 3 AND no_o_id = 2999"

# Every sum of no rows is taken as 0, since a comparison with NULL would find no offender.
CONDITIONS = {
    1: Condition(
        "warehouse WHERE w_ytd <> (SELECT COALESCE(SUM(d_ytd), 0) FROM district WHERE d_w_id = w_id)",
        f"UPDATE district SET d_ytd = d_ytd + 0.01 WHERE {A_DISTRICT}",
    ),
    2: Condition(
        f"district WHERE d_next_o_id - 1 <> (SELECT COALESCE(MAX(o_id), 0) {ORDERS}) "
        f"OR d_next_o_id - 1 <> (SELECT COALESCE(MAX(no_o_id), d_next_o_id - 1) {NEW_ORDERS})",
        f"UPDATE district SET d_next_o_id = d_next_o_id + 1 WHERE {A_DISTRICT}",
    ),
    3: Condition(
        f"district WHERE (SELECT MAX(no_o_id) - MIN(no_o_id) + 1 - COUNT(*) {NEW_ORDERS}) <> 0",
        f"DELETE FROM new_order WHERE {A_NEW_ORDER}",
    ),
    4: Condition(
        f"district WHERE (SELECT COALESCE(SUM(o_ol_cnt), 0) {ORDERS}) "
        "<> (SELECT COUNT(*) FROM order_line WHERE ol_w_id = d_w_id AND ol_d_id = d_id)",
        f"DELETE FROM order_line WHERE {A_LINE}",
    ),
    5: Condition(
        "orders LEFT JOIN new_order ON no_w_id = o_w_id AND no_d_id = o_d_id AND no_o_id = o_id "
        "WHERE (o_carrier_id IS NULL) <> (no_o_id IS NOT NULL)",
        f"UPDATE orders SET o_carrier_id = NULL WHERE {AN_ORDER}",
    ),
    6: Condition(
        f"orders WHERE o_ol_cnt <> (SELECT COUNT(*) FROM order_line WHERE {LINE_OF_ORDER})",
        f"UPDATE orders SET o_ol_cnt = o_ol_cnt + 1 WHERE {AN_ORDER}",
    ),
    7: Condition(
        f"order_line LEFT JOIN orders ON {LINE_OF_ORDER} "
        "WHERE o_id IS NULL OR (ol_delivery_d IS NULL) <> (o_carrier_id IS NULL)",
        f"UPDATE order_line SET ol_delivery_d = NULL WHERE {A_LINE}",
    ),
    8: Condition(
        "warehouse WHERE w_ytd <> (SELECT COALESCE(SUM(h_amount), 0) FROM history WHERE h_w_id = w_id)",
        "DELETE FROM history WHERE h_id = 7",
    ),
    9: Condition(
        "district WHERE d_ytd <> "
        "(SELECT COALESCE(SUM(h_amount), 0) FROM history WHERE h_w_id = d_w_id AND h_d_id = d_id)",
        "UPDATE history SET h_d_id = 2 WHERE h_id = 7",
    ),
    10: Condition(
        "customer LEFT JOIN (SELECT h_c_w_id, h_c_d_id, h_c_id, SUM(h_amount) AS paid FROM history "
        "GROUP BY h_c_w_id, h_c_d_id, h_c_id) payments "
        "ON h_c_w_id = c_w_id AND h_c_d_id = c_d_id AND h_c_id = c_id "
        f"WHERE c_balance <> {DELIVERED} - COALESCE(paid, 0)",
        f"UPDATE customer SET c_balance = c_balance + 0.01 WHERE {A_CUSTOMER}",
    ),
    # As the specification writes it, with 2100 alone, it holds only until the first Delivery.
    11: Condition(
        f"district WHERE (SELECT COUNT(*) {ORDERS}) - (SELECT COUNT(*) {NEW_ORDERS}) <> 2100 + "
        "(SELECT COALESCE(SUM(c_delivery_cnt), 0) FROM customer WHERE c_w_id = d_w_id AND c_d_id = d_id)",
        f"DELETE FROM new_order WHERE {A_NEW_ORDER}",
    ),
    12: Condition(
        f"customer WHERE c_balance + c_ytd_payment <> {DELIVERED}",
        f"UPDATE order_line SET ol_amount = 0.01 WHERE {A_LINE}",
    ),
}


def holds(cursor, number):
    cursor.execute(f"SELECT COUNT(*) FROM {CONDITIONS[number].offenders}")
    return cursor.fetchone()[0] == 0


def broken(cursor):
    return [number for number in CONDITIONS if not holds(cursor, number)]


def number_of(last_name):
    """Each syllable is a digit (4.3.2.3)."""
    syllables = ["BAR", "OUGHT", "ABLE", "PRI", "PRES", "ESE", "ANTI", "CALLY", "ATION", "EING"]
    return int("".join(str(syllables.index(each)) for each in re.findall("|".join(syllables), last_name)))
