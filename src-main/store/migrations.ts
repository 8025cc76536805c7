/** Append only: a store's version is the number of these that it has run. */
export const migrations: readonly string[] = [
  `
  -- Ids are never reused, so one written in a note or script keeps its meaning.
  CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    parent_id INTEGER REFERENCES runs (id),
    name TEXT NOT NULL,
    hypothesis TEXT NOT NULL,
    note TEXT NOT NULL,
    mark TEXT,
    summary TEXT NOT NULL
  );
  CREATE INDEX runs_by_parent ON runs (parent_id);
  -- Apart from runs, so that listing them reads none of the bulk.
  CREATE TABLE run_details (
    id INTEGER PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    detail TEXT NOT NULL
  );
  CREATE TABLE sweeps (id INTEGER PRIMARY KEY AUTOINCREMENT, sweep TEXT NOT NULL);
  CREATE TABLE drafts (id TEXT PRIMARY KEY, pipeline TEXT NOT NULL, path TEXT, updated_at TEXT NOT NULL);
  CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
  CREATE TABLE truths (key TEXT PRIMARY KEY, state TEXT NOT NULL);
  CREATE TABLE truth_pieces (
    mlp TEXT, wave INTEGER, replicate INTEGER, first_basis INTEGER, bases INTEGER, means BLOB NOT NULL,
    PRIMARY KEY (mlp, wave, replicate, first_basis, bases)
  );
  `,
  'CREATE TABLE datasets (source TEXT, split TEXT, entry TEXT NOT NULL, PRIMARY KEY (source, split))',
  `
  -- Counts changes to the notebook, so that a window can tell them from a bake's writes.
  CREATE TABLE notebook_revision (revision INTEGER NOT NULL);
  INSERT INTO notebook_revision VALUES (0);
  CREATE TRIGGER run_added AFTER INSERT ON runs BEGIN UPDATE notebook_revision SET revision = revision + 1; END;
  CREATE TRIGGER run_changed AFTER UPDATE ON runs BEGIN UPDATE notebook_revision SET revision = revision + 1; END;
  CREATE TRIGGER run_deleted AFTER DELETE ON runs BEGIN UPDATE notebook_revision SET revision = revision + 1; END;
  `,
]
