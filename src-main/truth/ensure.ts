/** The one door to ground truth: it returns what is shipped or stored, and bakes what is missing. */
import { setMaxListeners } from 'node:events'
import type { Progress } from '#shared/api/job'
import type { BackendChoice } from '#shared/api/runs'
import type { BakeEstimate } from '#shared/api/truth'
import type { Shape } from '#shared/contest/rounds'
import { mlpKey, type Mlp } from '#shared/contest/seeds'
import type { Truth, TruthRequest } from '#shared/contest/truth'
import type { GpuJudge } from '../runtime/gpu-judge'
import { Pool } from '../runtime/pool/pool'
import type { TaskRunner } from '../runtime/tasks/index'
import type { Store } from '../store/store'
import { bakeFast, pilotOf } from './bake-fast'
import { bakeOfficial, officialKey, officialSamplesLeft, storedOfficial } from './bake-official'
import type { Baker } from './baker'
import { fastestBackend, type Winner } from './fastest-backend'
import { BakeProgress } from './progress'
import { loadTally } from './storage'
import { emptyTally, piecesWanted, pointsWanted, truthOf, type Target } from './tally'

export interface TruthOptions {
  store: Store
  runner: TaskRunner
  backend?: BackendChoice
  /** Without it, `auto` means the CPU. */
  gpu?: GpuJudge
  signal?: AbortSignal
  onProgress?(progress: Progress): void
  /** Called as each MLP's truth is ready, in no fixed order. */
  onTruth?(index: number, truth: Truth): void
}

/** The harness's own default. */
const officialSamples = 200_000
const usualVariance = 0.05

function targetOf({ width, depth }: Shape, { samples, noiseFloor }: TruthRequest): Target {
  if (noiseFloor !== undefined) return { noiseFloor }
  // By default, some seconds of work: 2,000,000 samples' worth in Phase 1, and 500,000 in Phase 2.
  return { samples: samples ?? Math.min(2e6, Math.ceil((500_000 * 2 ** 24) / (width ** 2 * depth))) }
}

/** Null for fast truth. */
export function officialSamplesOf({ kind, samples = officialSamples }: TruthRequest): number | null {
  return kind === 'official' ? samples : null
}

/** What an MLP's truth of this kind is stored under. */
export function truthKey(mlp: Mlp, request: TruthRequest): string {
  const samples = officialSamplesOf(request)
  return samples ? officialKey(mlp, samples) : mlpKey(mlp)
}

/** The fast truth that is at hand, however precise. */
export function anyStoredTruth(mlp: Mlp, store: Store): Truth | undefined {
  const tally = loadTally(store, mlpKey(mlp))
  return tally && truthOf(tally, true)
}

/** The truth that meets the request, if it is at hand. It never bakes. */
export function storedTruth(mlp: Mlp, request: TruthRequest, store: Store): Truth | undefined {
  if (request.kind === 'official') return storedOfficial(store, mlp, request.samples ?? officialSamples)
  const tally = loadTally(store, mlpKey(mlp))
  return tally && pointsWanted(mlp, tally, targetOf(mlp, request)) === 0 ? truthOf(tally, true) : undefined
}

export async function ensureTruth(
  mlps: readonly Mlp[],
  request: TruthRequest,
  options: TruthOptions,
): Promise<Truth[]> {
  const { store, runner, onTruth } = options
  const truths = mlps.map((mlp) => storedTruth(mlp, request, store))
  truths.forEach((truth, index) => truth && onTruth?.(index, truth))
  // A dataset may hold one MLP twice.
  const places = new Map<string, number[]>()
  for (const [index, mlp] of mlps.entries())
    if (!truths[index]) places.set(mlpKey(mlp), [...(places.get(mlpKey(mlp)) ?? []), index])
  const waiting = [...places.values()].map(([index]) => mlps[index])
  if (waiting.length === 0) return truths as Truth[]
  const progress = new BakeProgress(waiting.length, options.onProgress)
  const failed = new AbortController()
  let lanes = 0
  const baker: Baker = {
    ...(await bakerOf(waiting, request, options)),
    signal: AbortSignal.any([failed.signal, ...(options.signal ? [options.signal] : [])]),
    share: () => Math.ceil(runner.size / lanes),
    report: (mlp, done, left) => progress.report(mlp, done, left),
  }
  setMaxListeners(0, baker.signal)

  async function lane(): Promise<void> {
    for (let mlp = waiting.shift(); mlp; mlp = waiting.shift()) {
      const truth =
        request.kind === 'official'
          ? await bakeOfficial(baker, mlp, request.samples ?? officialSamples)
          : truthOf(await bakeFast(baker, mlp, targetOf(mlp, request)), false)
      progress.finish(mlp)
      for (const index of places.get(mlpKey(mlp))!) {
        truths[index] = truth
        onTruth?.(index, truth)
      }
    }
    lanes--
  }

  lanes = Math.min(waiting.length, Math.ceil(runner.size / workersForOne(baker, waiting[0], request)))
  try {
    await Promise.all(Array.from({ length: lanes }, lane))
  } catch (error) {
    failed.abort()
    throw error
  }
  return truths as Truth[]
}

/**
 * A worker of this machine stays with one MLP, whose set-up it keeps. On a cluster any worker may get any
 * piece, so only as many MLPs are open as it takes to keep them all busy.
 */
function workersForOne({ isLocal, store }: Baker, mlp: Mlp, request: TruthRequest): number {
  if (isLocal || request.kind === 'official') return 1
  const tally = loadTally(store, mlpKey(mlp)) ?? emptyTally(mlp, [usualVariance])
  return piecesWanted(mlp, tally, targetOf(mlp, request)) / 2
}

/** How long `ensureTruth` would take, from a pilot on the first MLP that needs work. Nothing is stored. */
export async function estimateBake(
  mlps: readonly Mlp[],
  request: TruthRequest,
  options: TruthOptions,
): Promise<BakeEstimate> {
  const { store, runner } = options
  const missing = mlps.filter((mlp) => !storedTruth(mlp, request, store))
  if (missing.length === 0) return { mlps: 0, seconds: 0, cores: runner.size, method: null }
  const isOfficial = request.kind === 'official'
  const baker = await bakerOf(missing, request, options)
  const pilot = await pilotOf(baker, missing[0], runner.size, true)
  const points = missing.map((mlp) =>
    isOfficial
      ? officialSamplesLeft(store, mlp, request.samples ?? officialSamples)
      : pointsWanted(
          mlp,
          loadTally(store, mlpKey(mlp)) ?? emptyTally(mlp, pilot.variances),
          targetOf(mlp, request),
        ),
  )
  const secondsPerPoint = baker.gpuSecondsPerPoint ?? pilot.secondsPerPoint / runner.size
  const setUpSeconds = Math.ceil(missing.length / runner.size) * pilot.setUpSeconds
  const seconds = points.reduce((total, count) => total + count * secondsPerPoint, setUpSeconds)
  return {
    mlps: missing.length,
    seconds,
    cores: runner.size,
    method: pilot.method,
  }
}

async function bakerOf(
  mlps: readonly Mlp[],
  request: TruthRequest,
  { store, runner, gpu, backend = 'auto', signal = new AbortController().signal }: TruthOptions,
): Promise<Omit<Baker, 'share' | 'report'> & Winner> {
  const method = request.kind === 'official' ? 'float32' : request.method
  const setting = { store, runner, isLocal: runner instanceof Pool, method, signal }
  if (runner instanceof Pool) runner.warm(2)
  if (backend !== 'auto') return { ...setting, backend }
  const target = targetOf(mlps[0], request)
  const samples = 'samples' in target ? target.samples : usualVariance / target.noiseFloor
  return { ...setting, ...(await fastestBackend(setting, mlps[0], mlps.length * samples, gpu)) }
}
