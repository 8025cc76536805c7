// Seeded random pipelines, from whatever blocks are registered.
import fc from 'fast-check'
import type {
  BlockDeclaration,
  ParameterDeclaration,
  ParameterValue,
  PortType,
} from '#shared/blocks/declaration'
import { builtInBlocks } from '#shared/blocks/index'
import { PIPELINE_FORMAT, pipelineSchema, type Pipeline } from '#shared/pipeline/file'
import { PYTHON_BLOCK } from '#shared/pipeline/python'

type Draw = fc.GeneratorValue

/** A Python estimator is nothing without a user's file. */
const declarations = [...builtInBlocks.values()]
  .map(({ declaration }) => declaration)
  .filter(({ type }) => type !== PYTHON_BLOCK)
const makersOf = (type: PortType): BlockDeclaration[] =>
  declarations.filter(({ outputs }) => outputs.some((port) => port.type === type))
const evenly = (limit: number): fc.Arbitrary<number> => fc.noBias(fc.nat(limit - 1))
const below = (draw: Draw, limit: number): number => draw(evenly, limit)
const pick = <Item>(draw: Draw, items: readonly Item[]): Item => items[below(draw, items.length)]

/** Counts are kept small, and other numbers near their defaults, where the maths is meant to hold. */
function valueOf(draw: Draw, parameter: ParameterDeclaration): ParameterValue {
  const { kind, minimum = -Infinity, maximum = Infinity, multipleOf = 1, choices = [] } = parameter
  const usual = parameter.default
  const within = (value: number): number => Math.min(maximum, Math.max(minimum, value))
  if (kind === 'boolean') return below(draw, 2) === 1
  if (kind === 'choice') return pick(draw, choices)
  if (kind === 'number') return within(Number(usual) * pick(draw, [1, 1, 0.97, 0.8]))
  if (kind !== 'integer') return usual
  const most = Number(usual) > 1000 ? 200 : Math.min(12, Number(usual) + 1)
  return within(multipleOf * Math.ceil((1 + below(draw, Math.max(1, most))) / multipleOf))
}

/** Wires always fit their ports. A block may still refuse its parameters or the shape, by a `PipelineError`. */
export const randomPipeline: fc.Arbitrary<Pipeline> = fc.gen().map((draw) => {
  const blocks: object[] = []
  const made = new Map<PortType, string[]>()

  function wireOf(type: PortType, room: number): string {
    const known = made.get(type) ?? []
    if (known.length > 0 && (room <= 0 || below(draw, 3) === 0)) return pick(draw, known)
    const makers = makersOf(type)
    const isSource = ({ inputs }: BlockDeclaration): boolean =>
      inputs.every((port) => port.optional || port.type !== type)
    const maker = pick(draw, room > 0 ? makers : makers.filter(isSource))
    const wired = maker.inputs.filter(
      ({ optional, type }) => !optional || (room > 0 && makersOf(type).length > 0 && below(draw, 2) === 0),
    )
    const inputs = Object.fromEntries(wired.map((port) => [port.name, wireOf(port.type, room - 1)]))
    const id = `b${blocks.length}`
    const parameters = Object.fromEntries(
      maker.parameters.map((parameter) => [parameter.name, valueOf(draw, parameter)]),
    )
    blocks.push({ id, type: maker.type, parameters, inputs })
    for (const port of maker.outputs)
      made.set(port.type, [...(made.get(port.type) ?? []), `${id}.${port.name}`])
    return `${id}.${maker.outputs.find((port) => port.type === type)!.name}`
  }

  const output = wireOf('estimate', 4)
  return pipelineSchema.parse({ format: PIPELINE_FORMAT, name: 'random', blocks, output })
})
