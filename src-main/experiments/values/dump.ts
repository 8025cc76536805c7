/** Any values of many MLPs, from one pass, written to an .npz as they come. */
import { statfsSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import { DUMP_EXTRAS, type Dump, type DumpRequest } from '#shared/api/values'
import { sizeOf, type NodeId, type Shape } from '#shared/array/program'
import { nonFiniteFailure } from '#shared/contest/mlp-score'
import type { Failure } from '#shared/contest/score-types'
import { sum } from '#shared/contest/statistics'
import { UserError } from '#shared/errors'
import { formatBytes } from '#shared/format'
import { publishedValues, readingOf } from '#shared/pipeline/values'
import type { Data } from '../../backends/backend'
import { withNpz, writeNpz, type AppendRow } from '../../files/npz'
import { absolutePath, writing } from '../../files/user-paths'
import { evaluateAll } from '../../runtime/evaluation/predict'
import type { Watcher } from '../../runtime/jobs'
import type { Services } from '../../runtime/services'
import { weightsOf } from '../../runtime/weights'
import { openBench, type Bench } from '../runs'
import { withTruth } from '../suites'
import { probeOf, type Probe } from './probe'

/** One MLP's values are held whole, on their way from a worker to the file. */
const MOST_BYTES_AN_MLP = 2 ** 29

/** One array of the file. */
interface Column {
  name: string
  /** Of one MLP's row. */
  shape: number[]
  /** The nodes that fill the row: one for each layer, or one for all. */
  nodes: (NodeId | undefined)[]
}

function columnOf(name: string, nodes: Column['nodes'], { design: { program } }: Probe): Column {
  const shapes = nodes.flatMap((id) => (id === undefined ? [] : [program.nodes[id].shape]))
  if (shapes.some(({ length }) => length !== shapes[0].length))
    throw new UserError(`${name} has more axes at some layers than at others.`)
  const largest = shapes[0].map((_, axis) => Math.max(...shapes.map((shape) => shape[axis])))
  return { name, nodes, shape: [nodes.length, ...largest] }
}

/** Copies an array into the corner of one that may be larger. */
function place(data: Data, shape: Shape, room: Data, roomShape: Shape): void {
  if (sizeOf(shape.slice(1)) === sizeOf(roomShape.slice(1))) return room.set(data)
  const [from, to] = [shape, roomShape].map((each) => sizeOf(each.slice(1)))
  for (let row = 0; row < shape[0]; row++)
    place(
      data.subarray(row * from, (row + 1) * from),
      shape.slice(1),
      room.subarray(row * to),
      roomShape.slice(1),
    )
}

function rowOf({ shape, nodes }: Column, { design }: Probe, values: ReadonlyMap<NodeId, Data>): Float32Array {
  const row = new Float32Array(sizeOf(shape)).fill(NaN)
  for (const [at, id] of nodes.entries()) {
    if (id === undefined || !values.has(id)) continue
    const own = design.program.nodes[id].shape
    place(
      values.get(id)!,
      own,
      row.subarray((at * row.length) / nodes.length),
      shape.slice(shape.length - own.length),
    )
  }
  return row
}

/** A pipeline's arrays and a user's networks are .npz files too, and may be the only copy. */
async function checkTarget(path: string, { members }: Bench, bytes: number): Promise<void> {
  if (!/\.npz$/i.test(path)) throw new UserError(`A dump is an .npz file, so ${path} must end in .npz.`)
  const { bavail, bsize } = statfsSync(dirname(path))
  if (bytes > bavail * bsize)
    throw new UserError(
      `The dump would take ${formatBytes(bytes)}, and its disk has ${formatBytes(bavail * bsize)} free.`,
    )
  if (!statSync(path, { throwIfNoEntry: false })?.size) return
  if (members.some(({ mlp: { source } }) => source.kind === 'file' && source.path === path))
    throw new UserError(`${path} holds the networks that are being read. Choose another name.`)
  const isDump = await withNpz(path, (arrays) => arrays.some(({ name }) => name === 'prediction')).catch(
    () => false,
  )
  if (!isDump)
    throw new UserError(`${path} is there already, and is not an earlier dump. Choose another name.`)
}

/** Lets work that ends in any order take effect in the order of its numbers. */
function inOrder(): (turn: number, work: () => Promise<void>) => Promise<void> {
  const waiting = new Map<number, () => void>()
  let next = 0
  return async (turn, work) => {
    if (turn !== next) await new Promise<void>((resolve) => waiting.set(turn, resolve))
    await work()
    waiting.get(++next)?.()
    waiting.delete(next)
  }
}

export async function dump(
  services: Services,
  { pipeline, values, output, ...conditions }: DumpRequest,
  watcher: Watcher,
): Promise<Dump> {
  const bench = await openBench(services, { ...conditions, repeats: 1 }, [pipeline], watcher)
  const { members, round, evaluator } = bench
  const { width, depth } = round
  const asked = new Set(values.filter((text) => text !== 'prediction'))
  const published = publishedValues(pipeline, round, bench.catalogueOf(pipeline))
  const readings = [...asked]
    .filter((text) => !Object.hasOwn(DUMP_EXTRAS, text))
    .map((text) => readingOf(text, published))
  const probe = probeOf(bench, pipeline, readings)
  const { design } = probe
  const whole = (name: string, id: NodeId): Column => ({ name, shape: [depth, width], nodes: [id] })
  const columns = [
    whole('prediction', design.program.output),
    ...readings.map(({ name }, at) => columnOf(name, probe.layers[at], probe)),
    ...(asked.has('newError') ? [whole('newError', probe.newError)] : []),
  ]
  const rows = [
    ...columns,
    ...(asked.has('truth') ? [{ name: 'truth', shape: [depth, width] }] : []),
    ...(asked.has('weights') ? [{ name: 'weights', shape: [depth, width, width] }] : []),
  ]
  const twice = rows.find(({ name }, at) => rows.findIndex((other) => other.name === name) < at)
  if (twice) throw new UserError(`Two arrays would be named "${twice.name}".`)
  const rowBytes = 4 * sum(rows.map(({ shape }) => sizeOf(shape)))
  if (rowBytes > MOST_BYTES_AN_MLP)
    throw new UserError(
      `These values take ${formatBytes(rowBytes)} for each MLP, and the limit is ${formatBytes(MOST_BYTES_AN_MLP)}. A formula can sum them first.`,
    )

  const wanted = [...new Set(columns.flatMap(({ nodes }) => nodes.filter((id) => id !== undefined)))]
  const failed: Dump['failed'] = []

  async function write(
    append: AppendRow,
    outcome: Data[][] | Failure,
    index: number,
    truth?: Data,
  ): Promise<void> {
    const { mlp, name } = members[index]
    const failure = Array.isArray(outcome) ? nonFiniteFailure(outcome[0][0], width) : outcome
    if (failure) failed.push({ name, error: failure.message })
    const found = new Map(Array.isArray(outcome) ? wanted.map((id, at) => [id, outcome[0][at]]) : [])
    for (const column of columns)
      append(column.name, { shape: column.shape, data: rowOf(column, probe, found) })
    if (asked.has('truth')) append('truth', { shape: [depth, width], data: Float64Array.from(truth!) })
    if (!asked.has('weights')) return
    const data = new Float32Array(depth * width ** 2)
    for (const [layer, W] of (await weightsOf(mlp)).entries()) data.set(W, layer * width ** 2)
    append('weights', { shape: [depth, width, width], data })
  }

  async function fill(append: AppendRow): Promise<void> {
    const inTurn = inOrder()
    const batches =
      asked.has('truth') || asked.has('newError')
        ? withTruth(services, members, conditions, watcher)
        : [{ truths: [], mlps: members.map(({ mlp }) => mlp), among: { first: 0, total: members.length } }]
    for await (const { truths, mlps, among } of batches) {
      const batch = {
        ...{ evaluator, mlps, among, designs: [design], draws: [conditions.firstDraw], wanted: () => wanted },
        inputs: asked.has('newError') ? (index: number) => ({ truth: truths[index].means }) : undefined,
      }
      await evaluateAll(services, batch, watcher, (outcome, index) =>
        inTurn(among.first + index, () =>
          write(append, outcome, among.first + index, truths.at(index)?.means),
        ),
      )
    }
    if (failed.length === members.length)
      throw new UserError(`Every MLP failed. On ${failed[0].name}, ${failed[0].error}.`)
    watcher.progress({ fraction: 1, label: 'Writing the file' })
  }

  const path = absolutePath(output)
  await writing(dirname(path), async () => {
    await checkTarget(path, bench, rowBytes * members.length)
    await writeNpz(path, fill, watcher.signal)
  })
  const arrays = rows.map(({ name, shape }) => ({ name, shape: [members.length, ...shape] }))
  return { path, bytes: statSync(path).size, arrays, failed }
}
