/** A user's own networks in an .npz or .safetensors file: which arrays are the layers, in what order and which way round. */
import { shapeSchema, type Shape } from '#shared/contest/rounds'
import { maxMlpsInSuite, type Layout } from '#shared/contest/seeds'
import { UserError } from '#shared/errors'
import { parseOrExplain } from '#shared/explain'
import { withArrayFile } from './array-file'
import { allFinite, countOf, layersOf, withAxesReversed, type StoredArray, type Values } from './arrays'
import { stampOf } from './digest'

export interface Networks extends Shape {
  count: number
  /** What the arrays' names show, if anything. */
  layout?: Layout
  /** One `[in][out]` matrix a layer. */
  read(index: number, layout: Layout): Promise<Float32Array[]>
  /** Throws if the file fails a checksum that `read` passes over. */
  verify(): Promise<void>
}

const bias = /(^|[^a-z])(bias(es)?|b)([^a-z]|$)/i
const { compare: naturalOrder } = new Intl.Collator('en', { numeric: true })
const shapeText = ({ shape }: StoredArray): string => shape.join('×') || 'a single number'

/** The arrays that hold the layers, in order, or else the reason that the file is no such network. */
function layerArrays(all: StoredArray[]): StoredArray[] | string {
  const stack = all.find(({ name, shape }) => name === 'weights' && shape.length > 2)
  // A dump's other arrays are an estimator's values.
  if (stack && all.some(({ name }) => name === 'prediction')) return [stack]
  const arrays = all.toSorted((a, b) => naturalOrder(a.name, b.name))
  const biases = arrays.find(({ name, shape }) => bias.test(name) && shape.at(-1) !== shape.at(-2))
  if (biases) return `it has biases ("${biases.name}"), and only networks without them can be scored`
  if (arrays.length === 0) return 'it holds no arrays'
  const stray = arrays.find((array) =>
    stack
      ? array !== stack && array.shape.length > 0
      : array.shape.length < 2 || (arrays.length > 1 && array.shape.length > 2),
  )
  if (stray)
    return `"${stray.name}" (${shapeText(stray)}) is not a layer's matrix, and no score would take it into account. Save the weights alone`
  const layers = stack ? [stack] : arrays
  const width = layers[0].shape.at(-1)
  const odd = layers.find(({ shape }) => shape.length > 4 || shape.slice(-2).some((size) => size !== width))
  if (odd) return `"${odd.name}" is ${shapeText(odd)}, and every layer must be square and of one width`
  const whole = layers.find(({ dtype }) => !dtype.includes('float'))
  if (whole) return `"${whole.name}" holds ${whole.dtype}, and weights must be floats`
  const pattern = ({ name }: StoredArray): string => name.replace(/\d+/g, '0')
  const unlike = layers.find((array) => pattern(array) !== pattern(layers[0]))
  if (unlike)
    return `the names "${layers[0].name}" and "${unlike.name}" do not show which layer comes first. Name them alike, with a number in each`
  return layers
}

let lastWhole: { key: string; values: Values } | undefined

/** An array that cannot be read in parts is kept, since its networks are asked for one after another. */
async function rowOf(path: string, array: StoredArray, index: number): Promise<Values> {
  if (array.readRow) return array.readRow(index)
  const key = stampOf(path)
  if (lastWhole?.key !== key) lastWhole = { key, values: await array.read() }
  const size = countOf(array.shape.slice(1))
  return lastWhole.values.subarray(index * size, (index + 1) * size)
}

function networksIn(path: string, all: StoredArray[]): Networks {
  const arrays = layerArrays(all)
  if (typeof arrays === 'string') throw new UserError(`Cannot use ${path}: ${arrays}.`)
  const [first] = arrays
  const [width, , depth = arrays.length, count = 1] = first.shape.toReversed()
  const shape = parseOrExplain(shapeSchema, { width, depth }, `Cannot use ${path}`)
  if (count < 1 || count > maxMlpsInSuite)
    throw new UserError(
      `Cannot use ${path}: it holds ${count} networks, and a suite holds 1 to ${maxMlpsInSuite}.`,
    )
  const isSuite = first.shape.length === 4

  async function read(index: number, layout: Layout): Promise<Float32Array[]> {
    const layers: Float32Array[] = []
    for (const array of arrays as StoredArray[]) {
      const values = (await (isSuite ? rowOf(path, array, index) : array.read())) as
        Float32Array | Float64Array
      const rounded = values instanceof Float32Array ? values : new Float32Array(values)
      layers.push(...layersOf(rounded, { width, depth: values.length / width ** 2 }))
    }
    const bad = layers.findIndex((layer) => !allFinite(layer))
    if (bad >= 0)
      throw new UserError(
        `Cannot use ${path}: layer ${bad + 1}${isSuite ? ` of network ${index + 1}` : ''} has a weight that is not a finite float32.`,
      )
    return layout === 'in-out' ? layers : layers.map((layer) => withAxesReversed(layer, [width, width]))
  }

  const isContest = first.name === 'weights' && first.shape.length > 2
  const isTorch = first.name.endsWith('.weight') && first.shape.length === 2
  return {
    ...{ ...shape, count, read },
    layout: isContest ? 'in-out' : isTorch ? 'out-in' : undefined,
    verify: async () => (isSuite ? first.verify?.() : undefined),
  }
}

/** Opens the file for as long as `work` takes. */
export function withNetworks<Result>(
  path: string,
  work: (networks: Networks) => Promise<Result>,
): Promise<Result> {
  return withArrayFile(path, (arrays) => work(networksIn(path, arrays)))
}
