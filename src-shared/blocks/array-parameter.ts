/** A parameter that is an array, such as a network's weights. */
import { z } from 'zod'
import { sizeOf, type Shape } from '../array/program'
import { arrayLimits, shapeText, storedArraySchema } from '../array/stored'
import type { Tensor } from '../array/trace'
import { UserError } from '../errors'
import { formatInteger } from '../format'
import { Generator } from '../random/generator'
import { START, type NetworkShape, type ParameterHints } from './declaration'

/** A block's other parameters. TypeScript cannot infer them from the object that is being written. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
type Others = Record<string, any>

/** One entry of an array that is being started. */
export interface Entry {
  /** Its place on each axis. */
  index: readonly number[]
  shape: Shape
  /** A standard normal draw. The seed follows from the parameter's name. */
  normal(): number
}

export interface ArraySpec extends Partial<Pick<ParameterHints, 'title' | 'description'>> {
  shape: Shape | ((network: NetworkShape, parameters: Others) => Shape)
  /** Its entries until it is trained or loaded. Zeros by default. */
  start?: number | ((entry: Entry, parameters: Others) => number)
}

const specs = new WeakMap<object, ArraySpec>()

/** The body gets a float32 array. */
export function arrayParameter(spec: ArraySpec): z.ZodType<Tensor> {
  const schema = z.union([z.literal(START), storedArraySchema]).default(START)
  specs.set(schema, spec)
  return schema as unknown as z.ZodType<Tensor>
}

export const arraySpecOf = (schema: unknown): ArraySpec | undefined => specs.get(Object(schema))

export interface ArrayRules {
  shapeOf(network: NetworkShape, parameters: Others): Shape
  startOf(shape: Shape, parameters: Others): Float32Array
}

function checkedShape(name: string, shape: Shape): Shape {
  if (!storedArraySchema.shape.shape.safeParse(shape).success)
    throw new UserError(
      `The shape of ${name} must be 1 to ${arrayLimits.axes} whole numbers, as in [depth, width], not [${shape}].`,
    )
  if (sizeOf(shape) > arrayLimits.values)
    throw new UserError(
      `${name} would be ${shapeText(shape)}, and an array holds at most ${formatInteger(arrayLimits.values)} values.`,
    )
  return shape
}

function started(name: string, { start = 0 }: ArraySpec, shape: Shape, parameters: Others): Float32Array {
  const values = new Float32Array(sizeOf(shape))
  if (typeof start === 'number') return values.fill(start)
  const seed = new TextEncoder().encode(name).reduce((sum, byte) => sum * 256n + BigInt(byte), 0n)
  const generator = Generator.fromSeed(seed)
  const draws = new Float32Array(1024)
  let drawn = 0
  const normal = (): number => {
    if (drawn % draws.length === 0) generator.fillNormal(draws)
    return draws[drawn++ % draws.length]
  }
  const index = shape.map(() => 0)
  const entry = { index, shape, normal }
  for (let at = 0; at < values.length; at++) {
    values[at] = start(entry, parameters)
    if (!Number.isFinite(values[at]))
      throw new UserError(`The start of ${name} is ${values[at]} at [${index}].`)
    for (let axis = shape.length - 1; axis >= 0 && ++index[axis] === shape[axis]; axis--) index[axis] = 0
  }
  return values
}

export function arrayRulesOf(name: string, spec: ArraySpec): ArrayRules {
  // The meter traces on each keystroke, so a start is made again only when a parameter that it read has changed.
  let last: { shape: string; read: Map<string, unknown>; values: Float32Array } | undefined
  return {
    shapeOf: ({ width, depth }, parameters) =>
      checkedShape(
        name,
        typeof spec.shape === 'function' ? spec.shape({ width, depth }, parameters) : spec.shape,
      ),
    startOf(shape, parameters) {
      if (last?.shape === String(shape) && [...last.read].every(([key, value]) => parameters[key] === value))
        return last.values
      const read = new Map<string, unknown>()
      const watched = new Proxy(parameters, { get: (all, key: string) => read.set(key, all[key]).get(key) })
      last = { shape: String(shape), read, values: started(name, spec, shape, watched) }
      return last.values
    },
  }
}
