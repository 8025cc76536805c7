import { normal, reshape, concatenate, type Shape, type Tensor } from '#shared/array/index'
import { sizeOf } from '#shared/array/program'
import { trace } from '#shared/array/trace'
import type { Shape as NetworkShape } from '#shared/contest/rounds'
import type { Backend, Data } from '../../backends/backend'

/** A function of float32 arrays and a network's weights, ready on a back end. */
export interface Runnable<Input extends string, Output extends string> {
  run(weights: readonly Float32Array[], inputs: Record<Input, Float32Array>): Promise<Record<Output, Data>>
  dispose(): Promise<void>
}

function mapValues<Key extends string, From, To>(
  record: Record<Key, From>,
  change: (value: From, key: Key) => To,
): Record<Key, To> {
  const entries = Object.entries(record) as [Key, From][]
  return Object.fromEntries(entries.map(([key, value]) => [key, change(value, key)])) as Record<Key, To>
}

export async function prepareFunction<Input extends string, Output extends string>(
  backend: Backend,
  network: NetworkShape,
  inputShapes: Record<Input, Shape>,
  body: (inputs: Record<Input, Tensor>, weights: readonly Tensor[]) => Record<Output, Tensor>,
): Promise<Runnable<Input, Output>> {
  let outputs!: Record<Output, Tensor>
  const program = trace(network, (weights) => {
    // A program has no inputs but its weights. A draw stands in for each, and every run gives its value.
    const inputs = mapValues(inputShapes, (shape) => normal(shape))
    outputs = body(inputs, weights)
    const probes = { ...inputs, ...outputs }
    const flattened = Object.values<Tensor>(probes).map((tensor) => reshape(tensor, [sizeOf(tensor.shape)]))
    return { output: concatenate(flattened), probes }
  })
  const idsOf = (named: object): number[] => Object.keys(named).map((name) => program.probes[name])
  const prepared = await backend.prepare(program, { wanted: idsOf(outputs), known: idsOf(inputShapes) })
  return {
    async run(weights, inputs) {
      const known = new Map(
        Object.entries<Float32Array>(inputs).map(([name, data]) => [program.probes[name], data]),
      )
      const values = await prepared.run({ weights, known, seed: 0 })
      return mapValues(outputs, (_, name) => values.get(program.probes[name])!)
    },
    dispose: () => prepared.dispose(),
  }
}
