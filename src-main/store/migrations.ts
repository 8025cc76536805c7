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
  `
  CREATE TABLE jobs (id INTEGER PRIMARY KEY, pid INTEGER NOT NULL, job TEXT NOT NULL, input TEXT NOT NULL);
  CREATE TABLE deletions (id INTEGER PRIMARY KEY AUTOINCREMENT, label TEXT NOT NULL, deleted_at TEXT NOT NULL);
  -- The statements that reverse a deletion. They name their columns, so one added later needs a default.
  CREATE TABLE deletion_steps (
    id INTEGER PRIMARY KEY,
    deletion_id INTEGER NOT NULL REFERENCES deletions (id) ON DELETE CASCADE,
    sql TEXT NOT NULL
  );
  CREATE INDEX steps_by_deletion ON deletion_steps (deletion_id);
  ALTER TABLE drafts ADD COLUMN edited INTEGER NOT NULL DEFAULT 1;
  ALTER TABLE drafts ADD COLUMN fields TEXT NOT NULL DEFAULT '{}';
  ALTER TABLE drafts ADD COLUMN run_id INTEGER;
  ALTER TABLE drafts ADD COLUMN writer TEXT NOT NULL DEFAULT '';
  ALTER TABLE drafts ADD COLUMN pid INTEGER;
  ALTER TABLE drafts ADD COLUMN page TEXT;
  UPDATE drafts SET
    run_id = (
      SELECT runs.value FROM settings, json_each(settings.value) AS runs
      WHERE settings.key = 'document.runs' AND runs.key = drafts.id
    ),
    edited = coalesce(
      (SELECT value ->> 'edited' FROM settings WHERE key = 'document' AND value ->> 'id' = drafts.id), 1
    );
  DELETE FROM settings WHERE key = 'document.runs';
  `,
  `
  CREATE TABLE files (hash TEXT PRIMARY KEY, data BLOB NOT NULL);
  -- Rows outlive their run, since a draft or an exported pipeline may still name these files.
  CREATE TABLE run_files (
    run_id INTEGER, folder TEXT, name TEXT, hash TEXT NOT NULL REFERENCES files (hash),
    PRIMARY KEY (run_id, folder, name)
  );
  CREATE INDEX run_files_by_hash ON run_files (hash, folder);
  `,
  `
  -- A sweep's best run was chosen on its MLPs, and a sweep whose best point fails has no best.
  UPDATE runs SET summary = json_set(summary, '$.fitted', json('true'))
  WHERE json_valid(summary) AND (id IN (SELECT sweep ->> 'bestRunId' FROM sweeps) OR note LIKE 'The best of a sweep''s %');
  UPDATE sweeps SET sweep = json_set(sweep, '$.best', NULL, '$.bestRunId', NULL)
  WHERE sweep ->> ('$.points[' || coalesce(sweep ->> 'best', 0) || '].score.failedMlps') > 0;

  -- Each MLP now says whether it chose the run's numbers, what it costs with measured time estimated instead,
  -- and that its floor is unknown, which was stored as 0.
  CREATE TEMP TABLE restated AS
  SELECT
    id,
    summary ->> 'fitted' AS fitted,
    summary ->> 'source' = 'report' AND summary ->> 'noiseFloor' = 0 AS unknown,
    iif(summary ->> 'source' = 'pipeline', 0, (detail ->> '$.round.secondsPerCall') * (detail ->> '$.round.lambdaFlopsPerSecond')) AS call_flops,
    1.0 * (detail ->> '$.round.flopBudget') AS budget
  FROM runs JOIN run_details USING (id) WHERE json_valid(summary) AND json_valid(detail);
  UPDATE run_details SET detail = json_set(detail, '$.score.mlps', json((
    SELECT json_group_array(json(
      CASE
        WHEN call_flops = 0 THEN mlp
        WHEN mlp ->> 'failure' IS NOT NULL THEN json_set(mlp, '$.repriced', json_object('effectiveCompute', mlp -> 'effectiveCompute', 'multiplier', 1))
        WHEN mlp ->> 'calls' = 0 THEN json_set(mlp, '$.repriced', NULL)
        ELSE json_set(mlp, '$.repriced', json_object('effectiveCompute', compute, 'multiplier', max(0.1, compute / budget)))
      END
    ))
    FROM (
      SELECT
        json_set(
          iif(unknown, json_set(value, '$.layerFloor', NULL, '$.uncertainty', NULL), value),
          '$.fitted', json(iif(fitted, 'true', 'false'))
        ) AS mlp,
        (value ->> 'flops') + round((value ->> 'calls') * call_flops) AS compute
      FROM json_each(detail, '$.score.mlps') ORDER BY key
    )
  )))
  FROM restated WHERE restated.id = run_details.id AND (fitted OR unknown OR call_flops > 0);
  UPDATE run_details SET detail = json_set(detail, '$.score.noiseFloor', NULL, '$.score.interval', NULL, '$.score.layers.floor', NULL)
  WHERE id IN (SELECT id FROM restated WHERE unknown);
  UPDATE runs SET summary = json_set(summary, '$.noiseFloor', NULL, '$.interval', NULL)
  WHERE id IN (SELECT id FROM restated WHERE unknown);
  DROP TABLE restated;
  `,
  `
  ALTER TABLE truths ADD COLUMN checksum INTEGER;
  ALTER TABLE truth_pieces ADD COLUMN checksum INTEGER;
  CREATE TABLE truth_suites (id TEXT PRIMARY KEY, suite TEXT NOT NULL);
  CREATE TABLE truth_members (
    suite_id TEXT REFERENCES truth_suites (id), place INTEGER, key TEXT NOT NULL, name TEXT NOT NULL,
    PRIMARY KEY (suite_id, place)
  );
  CREATE INDEX truth_members_by_key ON truth_members (key);
  CREATE TABLE bakes (id TEXT PRIMARY KEY, bake TEXT NOT NULL);
  CREATE TABLE networks (path TEXT PRIMARY KEY, entry TEXT NOT NULL);
  `,
  `
  CREATE TABLE run_predictions (
    run_id INTEGER REFERENCES runs (id) ON DELETE CASCADE, key TEXT, data BLOB NOT NULL,
    PRIMARY KEY (run_id, key)
  );
  `,
  `
  ALTER TABLE sweeps ADD COLUMN kind TEXT NOT NULL DEFAULT 'sweep';
  CREATE TABLE study_files (hash TEXT REFERENCES files (hash), name TEXT, folder TEXT, PRIMARY KEY (hash, name, folder));
  `,
]
