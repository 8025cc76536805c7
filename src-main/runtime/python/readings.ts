/** Gets a Python estimator's means on an MLP: from a stored run, from the cache, or by running it. */
import { readdirSync, readFileSync } from 'node:fs'
import { totalmem } from 'node:os'
import { LRUCache } from 'lru-cache'
import type { Program } from '#shared/array/program'
import type { Failure } from '#shared/contest/score-types'
import { mlpKey, type Mlp } from '#shared/contest/seeds'
import { mean } from '#shared/contest/statistics'
import { UserError } from '#shared/errors'
import type { Spent } from '#shared/meter/measured'
import { sha256, stampIfAny } from '../../files/digest'
import { resourcePath } from '../../paths'
import { storedPrediction } from '../../store/predictions'
import type { ValueCache } from '../evaluation/cache'
import type { Services } from '../services'
import type { TaskOptions } from '../tasks/index'
import { pythonIn, type Profile, type PythonEstimator, type Reading } from './estimator'

/** What is known of an estimator in a round, for the meter. */
export interface Measurements {
  /** By MLP. */
  spent: Record<string, Spent & { seconds: number }>
  /** On the MLP that it last ran on. */
  failure: Failure | null
}

const mostMeasured = 256
/** Nothing tells beforehand what an estimator needs, so each process is allowed this much of the machine. */
const processBytes = 2 ** 31
const unmeasuredSeconds = 1

let hostDigest: string | undefined

/** The cache serves only the same Python, run by the same scripts of ours. */
function cacheKey(...parts: string[]): string {
  const read = (name: string): string => readFileSync(resourcePath('python', name), 'utf8')
  hostDigest ??= sha256(
    readdirSync(resourcePath('python'))
      .filter((name) => name.endsWith('.py'))
      .map(read)
      .join(),
  )
  return `python ${sha256([hostDigest, process.env.WHETSTONE_PYTHON, ...parts].join(' '))}`
}

function cached<Value>(cache: ValueCache, ...parts: string[]): Value | undefined {
  const bytes = cache.get(cacheKey(...parts))
  return bytes && JSON.parse(Buffer.from(bytes).toString())
}

const entryOf = (value: unknown, ...parts: string[]): [string, Buffer] => [
  cacheKey(...parts),
  Buffer.from(JSON.stringify(value)),
]

const nameOf = ({ source, round }: PythonEstimator): string =>
  `${source.digest} ${round.width}x${round.depth} ${round.flopBudget}`

/** One that draws nothing is kept under no seed, so that repeats do not run it again. */
const keyOf = (estimator: PythonEstimator, mlp: Mlp, seed = ''): string =>
  `${nameOf(estimator)} ${mlpKey(mlp)} ${seed}`

export function measurementsOf(cache: ValueCache | undefined, estimator: PythonEstimator): Measurements {
  return (cache && cached<Measurements>(cache, 'measured', nameOf(estimator))) ?? { spent: {}, failure: null }
}

export function meansOf({ means }: Pick<Reading, 'means'>): Float32Array {
  return new Float32Array(new Uint8Array(Buffer.from(means!, 'base64')).buffer)
}

const stillHolds = ({ strays, meter }: Reading): boolean =>
  Object.entries({ ...strays, ...meter }).every(([path, stamp]) => stampIfAny(path) === stamp)

interface Found {
  key: string
  reading: Reading
}

export class PythonReadings {
  /** Its own predictions are then used as they were, which runs nothing and so needs no trust. */
  runId: number | undefined
  private readonly running = new Map<string, Promise<Reading>>()
  /** What this job has just read, which the cache may not hold. */
  private readonly latest = new LRUCache<string, Reading>({ max: 256 })

  constructor(private readonly services: Services) {}

  find(estimator: PythonEstimator, mlp: Mlp, seed: string): Found | undefined {
    const { store, cache } = this.services
    const keys = [keyOf(estimator, mlp), keyOf(estimator, mlp, seed)]
    const first = (get: (key: string) => Reading | undefined): Found | undefined => {
      for (const key of keys) {
        const reading = get(key)
        if (reading) return { key, reading }
      }
    }
    const kept = this.runId && first((key) => storedPrediction(store, this.runId!, key))
    if (kept || estimator.refusal()) return kept || undefined
    return (
      first((key) => this.latest.get(key)) ??
      first((key) => {
        const reading = cached<Reading>(cache, key)
        return reading && stillHolds(reading) ? reading : undefined
      })
    )
  }

  /** For each of a program's estimators. Undefined where one would have to run. */
  known(program: Program, mlp: Mlp, seed: string): Reading[] | undefined {
    const readings = pythonIn(program).map(({ supplier }) => this.find(supplier, mlp, seed)?.reading)
    return readings.every((reading) => reading !== undefined) ? readings : undefined
  }

  /** Roughly, on one core. */
  secondsFor(program: Program): number {
    return pythonIn(program).reduce((total, { supplier }) => {
      const spent = Object.values(measurementsOf(this.services.cache, supplier).spent)
      return total + (spent.length > 0 ? mean(spent.map(({ seconds }) => seconds)) : unmeasuredSeconds)
    }, 0)
  }

  async read(estimator: PythonEstimator, mlp: Mlp, seed: string, options: TaskOptions): Promise<Reading> {
    const key = keyOf(estimator, mlp, seed)
    const found = this.find(estimator, mlp, seed)
    if (found) this.latest.set(found.key, found.reading)
    if (!found && !this.running.has(key)) {
      const task = this.run(estimator, mlp, seed, options).finally(() => this.running.delete(key))
      this.running.set(
        key,
        task.then(({ reading }) => reading),
      )
    }
    return found?.reading ?? this.running.get(key)!
  }

  /** On the MLP's own seed. */
  async profile(
    estimator: PythonEstimator,
    mlp: Mlp,
    options: TaskOptions,
  ): Promise<Profile & { reading: Reading }> {
    const found = this.find(estimator, mlp, mlp.seed)
    const profile = found && cached<Profile>(this.services.cache, 'profile', keyOf(estimator, mlp, mlp.seed))
    if (!profile) return this.run(estimator, mlp, mlp.seed, options)
    this.services.cache.put([this.measuredWith(estimator, mlp, found.reading)])
    return { ...profile, reading: found.reading }
  }

  private async run(
    estimator: PythonEstimator,
    mlp: Mlp,
    seed: string,
    { threads = 1, ...options }: TaskOptions,
  ): Promise<Profile & { reading: Reading }> {
    const refusal = estimator.refusal()
    if (refusal) throw new UserError(refusal)
    const { home, pool, cache } = this.services
    const { files, neededAt, ...source } = estimator.source
    const task = { home, source, round: estimator.round, mlp, seed }
    const share = Math.ceil(pool.size / Math.max(1, Math.floor(totalmem() / processBytes)))
    // Never on a cluster, whose workers run no code that they are sent.
    const settings = { ...options, threads: Math.max(threads, share), affinity: mlpKey(mlp) }
    const result =
      (await pool.run('python', task, settings)) ??
      (await pool.run('python', { ...task, files: [...files] }, settings))!
    const { reading, ...profile } = result
    const key = keyOf(estimator, mlp, reading.random || reading.failure ? seed : undefined)
    this.latest.set(key, reading)
    cache.put([
      this.measuredWith(estimator, mlp, reading),
      ...(reading.isPassing ? [] : [entryOf(reading, key)]),
      ...(seed === mlp.seed ? [entryOf(profile, 'profile', keyOf(estimator, mlp, seed))] : []),
    ])
    return result
  }

  private measuredWith(estimator: PythonEstimator, mlp: Mlp, reading: Reading): [string, Buffer] {
    const { flops, calls, outsideSeconds, seconds, failure } = reading
    const { spent } = measurementsOf(this.services.cache, estimator)
    if (!failure && Object.keys(spent).length < mostMeasured)
      spent[mlpKey(mlp)] = { flops, calls, outsideSeconds, seconds: seconds.wall }
    return entryOf({ spent, failure }, 'measured', nameOf(estimator))
  }
}
