/** SQLite behind a thin wrapper: opened on first use, migrated, and safe to share between processes. */
import { mkdirSync } from 'node:fs'
import { createRequire } from 'node:module'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import type Database from 'libsql'
import { messageOf, UserError } from '#shared/errors'
import { migrations as storeMigrations } from './migrations'

/** Always named (`:id`): libsql aborts the process on a lone positional Buffer. Typed arrays become blobs. */
export type Parameters = Record<string, string | number | null | ArrayBufferView>

const lockWaitMs = 30_000
const watchEveryMs = 1_000

export function homeFolder(): string {
  return resolve(process.env.WHETSTONE_HOME || join(homedir(), '.whetstone'))
}

export function openStore(home = homeFolder()): Store {
  return new Store(join(home, 'store.db'), storeMigrations)
}

export class Store {
  private database: Database.Database | undefined
  private othersVersion = 0
  private readonly statements = new Map<string, Database.Statement<unknown[]>>()

  constructor(
    readonly path: string,
    private readonly migrations: readonly string[],
  ) {}

  /** Blobs come back as ArrayBuffers, ready for `new Float32Array(blob)`. */
  all<Row>(sql: string, parameters: Parameters = {}): Row[] {
    return this.explained(() => this.statement(sql).all(bound(parameters)) as Row[])
  }

  get<Row>(sql: string, parameters: Parameters = {}): Row | undefined {
    return this.all<Row>(sql, parameters)[0]
  }

  run(sql: string, parameters: Parameters = {}): { changes: number; id: number } {
    const result = this.explained(() => this.statement(sql).run(bound(parameters)))
    return { changes: result.changes, id: Number(result.lastInsertRowid) }
  }

  /** For a statement that is run once, and so is not kept prepared. */
  exec(sql: string): void {
    this.explained(() => this.open().exec(sql))
  }

  /** All or nothing. It takes the write lock first, so what `work` reads cannot change under it. */
  transaction<Result>(work: () => Result): Result {
    return this.explained(() => atomically(this.open(), work))
  }

  /** One that does not wait for the disk. No kill undoes it, but a power cut may, until the next one that waits. */
  quickTransaction<Result>(work: () => Result): Result {
    const database = this.explained(() => this.open())
    database.exec('PRAGMA synchronous = NORMAL')
    try {
      return this.transaction(work)
    } finally {
      database.exec('PRAGMA synchronous = FULL')
    }
  }

  /** For a write that nothing should fail for, as it would on a full disk. */
  ifPossible(write: () => void): void {
    try {
      write()
    } catch (error) {
      if (!(error instanceof UserError)) throw error
    }
  }

  /** Calls back soon after another process writes, while the store is open here. Gives the stop function. */
  watchOthers(onChange: () => void): () => void {
    const timer = setInterval(() => {
      const before = this.othersVersion
      if (this.database) this.othersVersion = pragma(this.database, 'data_version')
      if (this.othersVersion !== before) onChange()
    }, watchEveryMs).unref()
    return () => clearInterval(timer)
  }

  close(): void {
    this.statements.clear()
    this.database?.close()
    this.database = undefined
  }

  private statement(sql: string): Database.Statement<unknown[]> {
    if (!this.statements.has(sql)) this.statements.set(sql, this.open().prepare(sql))
    return this.statements.get(sql)!
  }

  private open(): Database.Database {
    if (this.database) return this.database
    mkdirSync(dirname(this.path), { recursive: true })
    // Loaded here, so that commands which never touch the store start sooner.
    const Sqlite = createRequire(import.meta.url)('libsql') as typeof Database
    const database = new Sqlite(this.path)
    try {
      database.exec(`PRAGMA busy_timeout = ${lockWaitMs}`)
      useWriteAheadLog(database)
      database.exec('PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL')
      this.migrate(database)
      this.othersVersion = pragma(database, 'data_version')
    } catch (error) {
      database.close()
      throw error
    }
    return (this.database = database)
  }

  private migrate(database: Database.Database): void {
    const version = (): number => pragma(database, 'user_version')
    if (version() === this.migrations.length) return
    atomically(database, () => {
      if (version() > this.migrations.length)
        throw new UserError(`${this.path} was written by a newer Whetstone. Update this one to open it.`)
      for (const migration of this.migrations.slice(version())) database.exec(migration)
      database.exec(`PRAGMA user_version = ${this.migrations.length}`)
    })
  }

  private explained<Result>(work: () => Result): Result {
    try {
      return work()
    } catch (error) {
      if (error instanceof UserError) throw error
      const cause = causes.find(([pattern]) => pattern.test(messageOf(error)))?.[1]
      throw cause ? new UserError(`Cannot use ${this.path}: ${cause}`, { cause: error }) : error
    }
  }
}

const causes: [RegExp, string][] = [
  [/disk is full|ENOSPC/, 'the disk is full. What was stored before is safe; free some space and try again.'],
  [/disk I\/O error/, 'the disk refused a write, and may be full. What was stored before is safe.'],
  [/database is locked/, `another program has held it for ${lockWaitMs / 1000} s.`],
  [/not a database|malformed/, 'the file is damaged. Move it aside, or point WHETSTONE_HOME elsewhere.'],
  [
    /readonly database|unable to open|EACCES|EROFS|ENOTDIR|EEXIST/i,
    'its folder cannot be written. Point WHETSTONE_HOME at one that can.',
  ],
]

function pragma(database: Database.Database, name: string): number {
  return (database.prepare(`PRAGMA ${name}`).all()[0] as Record<string, number>)[name]
}

function bound(parameters: Parameters): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(parameters).map(([name, value]) => [
      name,
      ArrayBuffer.isView(value) ? Buffer.from(value.buffer, value.byteOffset, value.byteLength) : value,
    ]),
  )
}

const writing = new WeakSet<Database.Database>()

function atomically<Result>(database: Database.Database, work: () => Result): Result {
  if (writing.has(database)) return work()
  database.exec('BEGIN IMMEDIATE')
  writing.add(database)
  try {
    const result = work()
    database.exec('COMMIT')
    return result
  } catch (error) {
    // After some faults, such as a full disk, SQLite has rolled back already.
    if (database.inTransaction) database.exec('ROLLBACK')
    throw error
  } finally {
    writing.delete(database)
  }
}

/** SQLite does not wait for the lock here, so processes that make a new store together must try again. */
function useWriteAheadLog(database: Database.Database): void {
  const deadline = Date.now() + lockWaitMs
  for (;;) {
    try {
      database.exec('PRAGMA journal_mode = WAL')
      return
    } catch (error) {
      if (!messageOf(error).includes('locked') || Date.now() > deadline) throw error
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10)
    }
  }
}
