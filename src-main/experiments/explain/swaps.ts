/** Runs a pipeline with true values in place of its own. */
import { hash } from 'node:crypto'
import { setImmediate } from 'node:timers/promises'
import pMap from 'p-map'
import type { ExplainRequest, SwapCell, Swaps } from '#shared/api/explanation'
import { mlpKey } from '#shared/contest/seeds'
import { sum } from '#shared/contest/statistics'
import { compileProbed, keyOf, publishedValues } from '#shared/pipeline/values'
import type { Design } from '../../runtime/design'
import { supplied } from '../../runtime/evaluation/evaluator'
import { hashNodes } from '../../runtime/evaluation/hashes'
import { seedOf } from '../../runtime/evaluation/plan'
import { drawsOf } from '../../runtime/evaluation/predict'
import { processBytes, spread } from '../../runtime/evaluation/resources'
import type { Watcher } from '../../runtime/jobs'
import { numerics } from '../../runtime/numerics'
import type { Services } from '../../runtime/services'
import type { TaskInput } from '../../runtime/tasks/index'
import { packed } from '../../runtime/tasks/packed'
import { samplesWithin, secondsPerSample, type SampledLayer } from '../network/sample'
import type { Bench } from '../runs'
import { truthOf } from '../suites'
import { totalOf, type Split } from './shares'
import { choicesOf, isMean, nameOf, type Choice } from './swap-choice'
import { cellOf, partsAround, PRODUCTS, type Measured } from './swap-noise'
import { stagesOf, tailOf, type Stretch } from './swap-plan'
import type { Swap } from './swap-sample'

type Task = TaskInput<'swaps'>
type Tail = Stretch & Swap & { label: string }

export interface SwapPlan extends Pick<Task, 'stages' | 'samples' | 'samplingSeconds'> {
  /** With its place among the stages' tails, unless the output does not depend on it. */
  cells: { choice: Choice; place: number | null }[]
  /** Of one process. */
  bytes: number
}

/** Swapped means need a sample only to mimic the truth's noise. */
const samplesFor = { means: 512, most: 2 ** 18, seconds: 60 }

/** A stretch as a task takes it. */
function sendable<Each extends Stretch>({
  program,
  ...stretch
}: Each): Omit<Each, 'program'> & Task['stages'][number]['head'] {
  const { digests } = hashNodes(program)
  const key = hash('sha1', `${Object.values(stretch.gives).map((id) => `${digests[id]}@${id}`)}`)
  return { ...stretch, key, program: packed(program) }
}

/** It refuses a bad request, so it comes before any long work. */
export async function planSwaps(
  bench: Bench,
  design: Design,
  request: ExplainRequest,
  { signal, progress }: Watcher,
): Promise<SwapPlan> {
  const { pipeline, round, program } = design
  const catalogue = bench.catalogueOf(pipeline)
  const published = publishedValues(pipeline, round, catalogue)
  const choices = choicesOf(request, published, program, tailOf(design, new Set()).seconds)
  const plain = new Set(design.hashes.digests)
  const groups: Tail[][] = []
  const tails: (Tail | null)[] = []
  for (const choice of choices) {
    progress({ fraction: null, label: `Planning swap ${tails.length + 1} of ${choices.length}` })
    await setImmediate(undefined, { signal })
    const { values, layer } = choice
    const swap = values.flatMap(({ name, value, layers }) =>
      (layer ? [layer] : layers).map((each) => ({ name, value: value as keyof SampledLayer, layer: each })),
    )
    const probed = compileProbed(pipeline, round, catalogue, { swap })
    const hashes = hashNodes(probed)
    const swapped = swap
      .map((each) => ({ input: keyOf(each), value: each.value, layer: each.layer }))
      .filter(({ input }) => hashes.inputNames.includes(input))
    const tail = swapped.length > 0 && {
      ...{ ...tailOf({ program: probed, hashes }, plain), swapped },
      label: `${nameOf(choice)} at ${layer ? `layer ${layer}` : 'every layer'}`,
      isStored: swapped.every(isMean),
    }
    tails.push(tail || null)
    // Blocks are listed in the order in which they run.
    const block = published.findIndex((each) => values.some(({ block }) => block === each.block))
    if (tail) (groups[block * (round.depth + 1) + (layer ?? 0)] ??= []).push(tail)
  }
  const ordered = groups.filter(Boolean)
  const stages = stagesOf(design, ordered)
  const all = ordered.flat()
  const samples = all.every(({ isStored }) => isStored)
    ? samplesFor.means
    : (request.samples ?? Math.min(samplesFor.most, samplesWithin(round, samplesFor.seconds)))
  const pairs = new Set(
    all.flatMap(({ swapped }) =>
      swapped.flatMap(({ value, input }) => (/ovariance/.test(value) ? input : [])),
    ),
  )
  return {
    cells: choices.map((choice, at) => ({ choice, place: tails[at] && all.indexOf(tails[at]) })),
    stages: stages.map(({ head, kept }, at) => ({
      head: sendable(head),
      kept,
      tails: ordered[at].map(sendable),
    })),
    ...{ samples, samplingSeconds: samples * secondsPerSample(round) },
    // A held value is also in the back end's memory, and a covariance is summed in float64 for each half.
    bytes:
      processBytes(program) +
      2 * Math.max(0, ...stages.map(({ bytes }) => bytes)) +
      24 * pairs.size * round.width ** 2,
  }
}

const UNCHANGED = { ratio: 1, interval: [1, 1], noise: 0, isResolved: true } satisfies Partial<SwapCell>

/** `splits` has an entry for each of the bench's MLPs that did not fail. Each MLP's result is cached. */
export async function runSwaps(
  services: Services,
  { members, evaluator, conditions }: Bench,
  design: Design,
  { cells, bytes, ...plan }: SwapPlan,
  splits: readonly (Split | undefined)[],
  watcher: Watcher<Swaps>,
): Promise<Swaps> {
  const { pool, cache } = services
  const places = [...splits.keys()].filter((index) => splits[index])
  const { processes, threads } = spread(pool.size, places.length, bytes)
  const options = { signal: watcher.signal, threads }
  // Swaps pass large arrays from one stretch to the next, which a GPU would have to fetch each time.
  const backend = conditions.backend === 'auto' ? 'cpu' : conditions.backend
  const results: Float64Array[] = []
  const fractions = places.map(() => 0)

  const tails = plan.stages.flatMap((stage) => stage.tails)

  function cellAt(place: number): Omit<SwapCell, 'value' | 'layer'> {
    const { swapped, isStored } = tails[place]
    const measured = results.flatMap((result, index): Measured => {
      const split = splits[index]!
      const floors = split.survivals.map((share, layer) => share * split.score.layerFloor![layer])
      return {
        products: [...result.subarray(PRODUCTS * place, PRODUCTS * (place + 1))],
        mse: totalOf(split),
        floors: partsAround(floors, swapped[0].layer, (a, b) => a - b),
      }
    })
    return cellOf(measured, isStored)
  }

  const soFar = (): Swaps => ({
    samples: plan.samples,
    mlpCount: results.filter(Boolean).length,
    cells: cells.map(({ choice, place }) => ({
      ...{ value: nameOf(choice), layer: choice.layer },
      ...(place === null ? UNCHANGED : cellAt(place)),
    })),
  })

  async function swapOn(index: number, turn: number): Promise<void> {
    const { mlp, name } = members[index]
    const [{ means, noiseFloors }] = await truthOf(services, [members[index]], conditions, watcher)
    const drawn = drawsOf(conditions).slice(0, splits[index]!.score.drawMse.length)
    const draws = await pMap(drawn, async (draw) => {
      const question = { design, mlp, draw }
      return {
        seed: seedOf(question),
        inputs: supplied(question, await evaluator.readings(question, options)).inputs!,
      }
    })
    const digests = [means, ...draws.flatMap(({ inputs }) => Object.values(inputs))].map((data) =>
      hash('sha1', data),
    )
    const work = tails.map(({ key, reads }) => [key, reads])
    const about = [mlpKey(mlp), draws.map(({ seed }) => seed), backend, plan.samples, digests, work]
    const key = `swaps ${hash('sha1', JSON.stringify(about))} ${numerics().swaps}`
    const advance = (fraction: number | null, label: string): void => {
      fractions[turn] = fraction ?? 0
      watcher.progress({ fraction: sum(fractions) / places.length, label: `Swaps on ${name}: ${label}` })
    }
    const cached = cache.get(key)
    results[index] = cached
      ? new Float64Array(cached)
      : await pool.run(
          'swaps',
          { ...plan, mlp, backend, draws, truth: { means, noiseFloors } },
          { ...options, onProgress: ({ fraction, label }) => advance(fraction, label) },
        )
    if (!cached) cache.put([[key, results[index]]])
    advance(1, 'done')
    watcher.partial?.(soFar)
  }

  await pMap(places, swapOn, { concurrency: processes, signal: watcher.signal })
  return soFar()
}
