import type { Shape, Tensor } from '#shared/array/index'
import { input, trace } from '#shared/array/trace'
import type { Shape as NetworkShape } from '#shared/contest/rounds'
import type { Backend, Data } from '../../backends/backend'

/** A function of float32 arrays and a network's weights, ready on a back end. */
export interface Runnable<Input extends string, Output extends string> {
  run(weights: readonly Float32Array[], inputs: Record<Input, Float32Array>): Promise<Record<Output, Data>>
  dispose(): Promise<void>
}

export function mapValues<Key extends string, From, To>(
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
  const program = trace(network, (weights) => {
    const results = body(
      mapValues(inputShapes, (shape, name) => input(name, shape)),
      weights,
    )
    return { output: Object.values<Tensor>(results)[0], results }
  })
  const prepared = await backend.prepare(program, { wanted: Object.values(program.results) })
  return {
    async run(weights, inputs) {
      const values = await prepared.run({ weights, inputs, seed: 0 })
      return mapValues(program.results, (id) => values.get(id)!)
    },
    dispose: () => prepared.dispose(),
  }
}
