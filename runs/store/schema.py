"""The table of runs as each format left it, and the migration of an older table."""

from .database import Database

FORMAT = 2

_FORMAT_1 = """
    CREATE TABLE IF NOT EXISTS rolegraph_runs (
        id TEXT PRIMARY KEY, format INTEGER NOT NULL, status TEXT NOT NULL,
        created TEXT NOT NULL, updated TEXT NOT NULL, turn BIGINT NOT NULL DEFAULT 0,
        target TEXT, task TEXT, usage TEXT, error TEXT,
        shape TEXT, wiring TEXT, input TEXT, output TEXT, orders TEXT
    )"""
_ADDED_IN_FORMAT_2 = {
    "owner": "TEXT",
    "thread": "TEXT",
    # These three are for a thread's turns, which share their checkpoints and their journal.
    "ordinal": "BIGINT",
    "earlier_checkpoint": "TEXT",
    "final_settings": "TEXT",
}
_INDEXES = ("rolegraph_turns ON rolegraph_runs (thread, ordinal)",)
_INDEXES += ("rolegraph_owned ON rolegraph_runs (owner, created)",)


def migrate(database: Database) -> None:
    """Make the table or bring it up to date. Rows stay as they are, and a kill does no harm."""
    database.rows(_FORMAT_1)
    # The join gives one row, and so the names of the columns, even if the table is empty.
    probe = "SELECT runs.* FROM (SELECT 1) AS one LEFT JOIN rolegraph_runs AS runs ON 1 = 0"
    present = database.rows(probe)[0]
    for name, kind in _ADDED_IN_FORMAT_2.items():
        if name not in present:
            database.rows(f"ALTER TABLE rolegraph_runs ADD COLUMN {name} {kind}")
    for index in _INDEXES:
        database.rows(f"CREATE INDEX IF NOT EXISTS {index}")
