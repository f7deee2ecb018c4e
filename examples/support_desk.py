"""A support desk: triage, orders, shipping, refunds, technical help and policy.

rolegraph run examples/support_desk.py:desk "Please refund order 1002." --model gpt-5-mini
"""

import sqlite3
import threading
from pathlib import Path
from typing import Any

from langgraph.graph import START, MessagesState, StateGraph

from rolegraph.graphs import as_node, research, swarm
from rolegraph.knowledge import Library
from rolegraph.nodes import Agent, Tool
from rolegraph.state import Settings

database = sqlite3.connect(":memory:", check_same_thread=False, isolation_level=None)
database.row_factory = sqlite3.Row
database.executescript("""
    CREATE TABLE orders (id INTEGER PRIMARY KEY, item TEXT, cents INTEGER, parcel TEXT);
    CREATE TABLE parcels (id TEXT PRIMARY KEY, status TEXT, days_to_go INTEGER);
    CREATE TABLE refunds (order_id INTEGER, cents INTEGER);
    INSERT INTO orders VALUES
        (1001, 'Printed workbook', 2400, 'P-77'), (1002, 'Statistics course', 4900, NULL);
    INSERT INTO parcels VALUES ('P-77', 'At the local depot', 2);
""")
# Tools run side by side, and share this one connection.
one_at_a_time = threading.Lock()


def row(query: str, *values: Any) -> dict[str, Any] | None:
    with one_at_a_time:
        rows = database.execute(query, values).fetchall()
    return dict(rows[0]) if rows else None


def find_order(order_id: int) -> dict[str, Any] | str:
    """Look up an order: its item, its price in cents, and its parcel's number if it has one."""
    return row("SELECT * FROM orders WHERE id = ?", order_id) or "There is no such order."


def track_parcel(parcel: str) -> dict[str, Any] | str:
    """Say where a parcel is, and in how many days it will arrive."""
    return row("SELECT * FROM parcels WHERE id = ?", parcel) or "There is no such parcel."


def pay_refund(order_id: int, cents: int) -> str:
    """Pay back some or all of an order's price."""
    paid = row(
        """INSERT INTO refunds SELECT id, ?2 FROM orders WHERE id = ?1 AND ?2 > 0
           AND ?2 <= cents - (SELECT total(cents) FROM refunds WHERE order_id = ?1)
           RETURNING cents""",
        order_id,
        cents,
    )
    return f"Paid {cents} cents." if paid else "Not paid: that is more than is left to refund."


desk = swarm(
    Agent("triage", "Greet the customer, and pass them to whoever can help."),
    Agent("orders", "Look orders up. Ask for the number if you lack it.", tools=[find_order]),
    Agent("shipping", "Tell the customer where their parcel is.", tools=[track_parcel]),
    Agent(
        "refunds",
        "Look the order up, and refund it.",
        tools=[find_order, Tool(pay_refund, needs_approval=True, repeatable=False)],
    ),
    Agent("technical", "Help with signing in and with videos.", not_responsible_for="money"),
    research(Library([Path(__file__).parent / "handbook"]), name="policy"),
    handoffs={
        "triage": {
            "orders": "The customer asks about an order, or where it is.",
            "refunds": "The customer wants money back.",
            "technical": "Something does not work.",
            "policy": "The customer asks what the rules are.",
        },
        "orders": {"shipping": "The order has a parcel to track.", "triage": "Anything else."},
        "shipping": {"orders": "The parcel's number is unknown.", "triage": "Anything else."},
        "refunds": {"triage": "Anything but a refund."},
        "technical": {"triage": "Anything that is not technical."},
    },
    name="desk",
)

# Over `messages`, for Studio's chat view and for chat applications.
chat = (
    StateGraph(MessagesState, Settings)
    .add_node("desk", as_node(desk))
    .add_edge(START, "desk")
    .compile()
)
