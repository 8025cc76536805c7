// What a block must declare and return. Nothing type-checks a user's file before it loads.
import { z } from 'zod'
import { Tensor } from '#shared/array/index'
import { arraySpecOf } from '#shared/blocks/array-parameter'
import { FAMILIES, PORT_TYPES, type PortType } from '#shared/blocks/declaration'
import type { PropagationStep, SamplingStep } from '#shared/blocks/ports'
import type { Step } from '#shared/maths/steps/step'
import { plainly, quoted } from '#shared/explain'

/** Says what was expected, whatever was wrong. */
const expecting = (what: string): { error: (issue: { input?: unknown }) => string } => ({
  error: ({ input }) => `must be ${what}, not ${input instanceof Tensor ? 'an array alone' : quoted(input)}`,
})

/** Strict only so that a stray field can be named as the misspelling of a missing one. */
function fields(shape: z.ZodRawShape): z.ZodType {
  const needed = Object.keys(shape).filter((key) => !z.safeParse(shape[key], undefined).success)
  const isObject = (value: unknown): boolean => Object(value) === value && !(value instanceof Tensor)
  const names = needed.length > 0 ? needed : Object.keys(shape)
  return z.custom(isObject, expecting(`{ ${names.join(', ')} }`)).pipe(z.strictObject(shape))
}

const text = z.string()
const array = z.custom((value) => value instanceof Tensor, expecting('an array, as `equations` makes'))
const isFunction = (value: unknown): boolean => typeof value === 'function'
const callable = z.custom(isFunction, expecting('a function'))
const portTypes = Object.keys(PORT_TYPES)
const portName = text.regex(/^[A-Za-z]\w*$/)
const ports = (types: string[]): z.ZodType =>
  z.record(portName, z.enum(types, expecting(`one of ${portTypes.join(', ')}`)), {
    error: ({ code }) => (code === 'invalid_key' ? 'must be named with letters, digits and _' : undefined),
  })

const hints = fields({
  title: text.optional(),
  description: text.optional(),
  scale: z.literal('log').optional(),
  range: z
    .custom(
      (ends) => Array.isArray(ends) && ends.length === 2 && ends.every(Number.isFinite) && ends[0] < ends[1],
      expecting("the slider's ends, as [lowest, highest]"),
    )
    .optional(),
  sizesBill: z.boolean().optional(),
})

function jsonSchemaOf(value: unknown): z.core.JSONSchema.BaseSchema | undefined {
  return value instanceof z.ZodType ? z.toJSONSchema(value, { unrepresentable: 'any' }) : undefined
}

const plainParameter = z
  .custom(
    (value) => ['integer', 'number', 'boolean', 'string'].includes(String(jsonSchemaOf(value)?.type)),
    expecting('a z.number(), z.boolean(), z.enum([…]), z.string() or arrayParameter({ … })'),
  )
  .refine((value) => jsonSchemaOf(value)!.default !== undefined, 'needs a default, as in .default(0)')
  .transform((value): unknown => jsonSchemaOf(value))
  .pipe(hints)

const arraySpec = fields({
  title: text.optional(),
  description: text.optional(),
  shape: z.custom(
    (value) => Array.isArray(value) || isFunction(value),
    expecting('a list of lengths, or a function that gives one'),
  ),
  start: z
    .custom(
      (value) => Number.isFinite(value) || isFunction(value),
      expecting('a number, or a function that gives one'),
    )
    .optional(),
})

const parameter = z.unknown().superRefine((value, context) => {
  const spec = arraySpecOf(value)
  const { error } = (spec ? arraySpec : plainParameter).safeParse(spec ?? value, {
    error: plainly,
    reportInput: true,
  })
  for (const issue of error?.issues ?? []) context.addIssue({ ...issue })
})

/** The argument of `defineBlock`. */
export const specSchema = fields({
  type: text,
  title: text.min(1),
  family: z.enum(FAMILIES),
  help: fields({ summary: text, formula: text, assumptions: text, cost: text, source: text }),
  parameters: z.record(text, parameter),
  inputs: ports(portTypes.flatMap((port) => [port, `${port}?`])),
  outputs: ports(portTypes).refine((all) => Object.keys(all as object).length > 0, 'is empty'),
  body: callable,
  readsLayers: callable.optional(),
})

export function typeSchema(type: string): z.ZodType {
  return z.object({ type: z.literal(type, expecting(`'${type}', like the file's name`)) })
}

const moments = fields({ m: array, S: array })

type Hook<Kind> = Exclude<keyof Kind, 'ifPublished'>

/** What each hook of a step gives back. */
const replacement = z.custom(
  (value) => value === undefined || typeof value === 'number' || value instanceof Tensor,
  expecting('an array, a number or nothing'),
)
const stepHooks: Record<Hook<Step>, z.ZodType> = { replace: replacement, replaceHeld: replacement }
const propagationHooks: Record<Hook<PropagationStep>, z.ZodType> = {
  ...stepHooks,
  pairs: array,
  adjust: moments,
}
const samplingHooks: Record<Hook<SamplingStep>, z.ZodType> = {
  ...stepHooks,
  select: fields({ order: array, count: z.int(), v: array, times: callable.optional() }).optional(),
  adjust: array,
  remap: fields({ matrix: array, offset: array }).optional(),
  reweigh: array.optional(),
}

const replacers = z.record(
  text,
  callable,
  expecting('a function for each value, as in { mean: (layer) => … }'),
)

/** A step with no hook would be passed over in silence. */
function steps(hooks: Record<string, z.ZodType>): z.ZodType {
  const names = Object.keys(hooks)
  const hasHook = (step: unknown): boolean => names.some((name) => name in Object(step))
  const strays = (step: unknown): string[] => (hasHook(step) ? [] : Object.keys(Object(step)))
  const step = z
    .custom((given) => strays(given).length === 0, {
      error: ({ input }) => `must have one of ${names.join(', ')}, not ${strays(input).join(', ')}`,
    })
    .pipe(
      fields(
        Object.fromEntries(
          names.map((name) => [name, (name in stepHooks ? replacers : callable).optional()]),
        ),
      ),
    )
  return z.array(step, expecting('a list of steps'))
}

interface PortContract {
  value: z.ZodType
  /** What each function in the value gives back, by its name. */
  results?: Record<string, z.ZodType>
}

export const portContracts: Record<PortType, PortContract> = {
  network: { value: fields({ weights: z.array(array) }) },
  points: {
    value: fields({ times: callable, mirrored: z.boolean().optional(), rows: array.optional() }),
    results: { times: array },
  },
  samples: { value: fields({ activations: z.array(array) }) },
  estimate: {
    value: fields({ means: array, variance: array.optional(), covariance: callable.optional() }),
    results: { covariance: array.optional() },
  },
  propagationStep: { value: steps(propagationHooks), results: propagationHooks },
  samplingStep: { value: steps(samplingHooks), results: samplingHooks },
  step: { value: steps(stepHooks), results: stepHooks },
  chainOptions: { value: z.looseObject({}) },
}

/** What a block's body gives back. */
export function outputsSchema(outputs: readonly { name: string; type: PortType }[]): z.ZodType {
  return fields(Object.fromEntries(outputs.map(({ name, type }) => [name, portContracts[type].value])))
}
