/** A program from another process is data: back ends write its attributes into kernels, so none may be free text. */
import { z } from 'zod'
import type { Program, StrassenPlan } from '#shared/array/program'
import { shapeSchema } from '#shared/contest/rounds'

const dtypes = ['float32', 'float64', 'int64', 'bool']
const words = [...dtypes, ...(['whole', 'halves'] satisfies StrassenPlan['leaves'][])]

function isInert(value: unknown, depth = 0): boolean {
  if (typeof value === 'string') return words.includes(value)
  if (value instanceof Float32Array) return true
  if (typeof value !== 'object' || value === null) return typeof value !== 'function'
  return (
    depth < 4 &&
    (Array.isArray(value) ? value : Object.values(value)).every((item) => isInert(item, depth + 1))
  )
}

const isCount = (value: unknown): value is number => Number.isInteger(value) && (value as number) >= 0

/** Checked directly, since a schema for each of 30,000 nodes would take longer than running them. */
function isNode(node: Record<string, unknown> | null, id: number): boolean {
  const { op, inputs, shape, dtype, attributes, parts } = node ?? {}
  return (
    typeof op === 'string' &&
    /^[a-zA-Z]+$/.test(op) &&
    !(op in Object.prototype) &&
    dtypes.includes(dtype as string) &&
    Array.isArray(inputs) &&
    inputs.every((input) => isCount(input) && input < id) &&
    Array.isArray(shape) &&
    shape.every(isCount) &&
    // An input's name is only ever a key.
    isInert(op === 'input' ? { ...(attributes as object), name: 0 } : attributes) &&
    isInert(parts)
  )
}

export const programSchema = z.custom<Program>((value) => {
  const { nodes } = (value ?? {}) as { nodes?: unknown }
  return shapeSchema.safeParse(value).success && Array.isArray(nodes) && nodes.every(isNode)
}, 'the program is malformed')
