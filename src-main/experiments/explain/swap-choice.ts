/** Which values are swapped, and where. */
import { USUAL_SWAPS, type ExplainRequest } from '#shared/api/explanation'
import { deepestLayers, type Program } from '#shared/array/program'
import { UserError } from '#shared/errors'
import { layersIn } from '#shared/layer-list'
import { canSwap, valueNamed, type PublishedValue } from '#shared/pipeline/values'

export interface Choice {
  /** They are swapped together. */
  values: PublishedValue[]
  /** From 1. Null for every layer at once. */
  layer: number | null
}

/** Such as `chain.mean+covariance`: a name with no block is of the first's. */
export function nameOf({ values: [first, ...others] }: Pick<Choice, 'values'>): string {
  return [first.name, ...others.map(({ name, block, value }) => (block === first.block ? value : name))].join(
    '+',
  )
}

function valuesNamed(joined: string, published: readonly PublishedValue[]): PublishedValue[] {
  const [head, ...rest] = joined.split('+').map((name) => name.trim())
  const first = valueNamed(head, published)
  const others = rest.map((name) =>
    valueNamed(name.includes('.') ? name : `${first.block}.${name}`, published),
  )
  return [...new Set([first, ...others])]
}

export const isMean = ({ value }: { value: string }): boolean => value === 'mean' || value === 'estimate'

/** The reruns of one MLP that the default layers may take, on one core. */
const ROUGH_SECONDS = 20
const FEWEST_LAYERS = 3

function rowsOf(names: readonly string[], published: readonly PublishedValue[]): PublishedValue[][] {
  const swappable = published.filter(canSwap)
  if (swappable.length === 0)
    throw new UserError('There is nothing to swap: no block of this estimate publishes its values.')
  if (names.length === 0)
    return [...new Set(swappable.map(({ block }) => block))]
      .flatMap((block) =>
        USUAL_SWAPS.map((joined) =>
          swappable.filter((each) => each.block === block && joined.split('+').includes(each.value)),
        ),
      )
      .filter(({ length }) => length > 0)
  const rows = names.map((joined) => valuesNamed(joined, published))
  const refused = rows.flat().find((value) => !canSwap(value))
  if (!refused) return [...new Map(rows.map((values) => [nameOf({ values }), values])).values()]
  const cause = refused.isShared ? 'its block lets steps only read it' : 'no sample gives it'
  throw new UserError(
    `${refused.name} cannot be swapped: ${cause}. These can: ${swappable.map(({ name }) => name).join(', ')}.`,
  )
}

/** In the order of the rows, then of the layers. `seconds` is roughly what the whole program takes. */
export function choicesOf(
  { swap = [], layers }: Pick<ExplainRequest, 'swap' | 'layers'>,
  published: readonly PublishedValue[],
  program: Program,
  seconds: number,
): Choice[] {
  const rows = rowsOf(swap, published)
  const isAsked = layers?.trim() ? layersIn(layers, program.depth) : undefined
  const affordable = Math.max(FEWEST_LAYERS, Math.floor(ROUGH_SECONDS / (rows.length * seconds)))
  // The output may read a block's first layers only, as it does an anchor's.
  const depths = new Map<string, number>()
  deepestLayers(program).forEach((layer, id) => {
    const { block } = program.nodes[id]
    depths.set(block, Math.max(layer, depths.get(block) ?? 1))
  })
  return rows.flatMap((values) => {
    const depth = Math.max(...values.map(({ block }) => depths.get(block) ?? 1))
    const stride = Math.ceil(depth / affordable)
    const isUsual = (layer: number): boolean => layer <= depth && (depth - layer) % stride === 0
    const chosen = values[0].layers.filter(isAsked ?? isUsual)
    // True means at every layer leave nothing of the estimate.
    return [...chosen, ...(values.some(isMean) ? [] : [null])].map((layer) => ({ values, layer }))
  })
}
