// What the back ends' tests share: running a traced body, and comparing with the reference.
import { expect } from 'vitest'
import { cast, concatenate, reshape, type Tensor } from '#shared/array/index'
import { sizeOf, type Program } from '#shared/array/program'
import { trace } from '#shared/array/trace'
import { Generator } from '#shared/random/generator'
import type { Backend, Data } from '../src-main/backends'

/** Under this tuning, the CPU back end treats the smallest arrays as it does large ones. */
export const ALL_LARGE = { large: 2, smallProduct: 0, swept: { elements: 5, rows: 1 } }

export function weightsFor({ width, depth }: { width: number; depth: number }, seed = 1): Float32Array[] {
  const generator = Generator.fromSeed(seed)
  const layer = (): Float32Array =>
    generator.standardNormal(width ** 2, 'float32').map((x) => x * Math.sqrt(2 / width))
  return Array.from({ length: depth }, layer)
}

/** Several results become one output, end to end. */
export function programOf(
  body: (weights: readonly Tensor[]) => Tensor | Tensor[],
  shape = { width: 2, depth: 1 },
): Program {
  return trace(shape, (weights) => {
    const result = body(weights)
    if (!Array.isArray(result)) return { output: result }
    return { output: concatenate(result.map((x) => reshape(cast(x, 'float64'), [sizeOf(x.shape)]))) }
  })
}

export async function outputOf(backend: Backend, program: Program, seed = 1): Promise<Data> {
  const prepared = await backend.prepare(program, { wanted: [program.output] })
  const generator = Generator.fromSeed(seed + 1)
  const inputs = Object.fromEntries(
    program.nodes.flatMap(({ op, attributes, shape }) =>
      op === 'input' ? [[attributes.name, generator.standardNormal(sizeOf(shape), 'float32')]] : [],
    ),
  )
  const values = await prepared
    .run({ weights: weightsFor(program), seed, inputs })
    .finally(() => prepared.dispose())
  return values.get(program.output)!
}

/** Within `tolerance` × the larger of 1 and the expected size. A NaN or an infinity must be matched exactly. */
export function expectClose(actual: ArrayLike<number>, expected: ArrayLike<number>, tolerance: number): void {
  expect(actual.length).toBe(expected.length)
  for (let at = 0; at < expected.length; at++) {
    const [x, y] = [actual[at], expected[at]]
    const isClose = Number.isFinite(y)
      ? Math.abs(x - y) <= tolerance * Math.max(1, Math.abs(y))
      : Object.is(x, y)
    if (!isClose) expect.fail(`Element ${at} is ${x}, not ${y}`)
  }
}
