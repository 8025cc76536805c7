/** The one validator. The editor, the runner, the exporter and the command line all show its sentences. */
import type { PortType } from '../blocks/declaration'
import type { Block, Catalogue } from '../blocks/define'
import { describeValues } from '../blocks/describe'
import { UserError } from '../errors'
import { plainly, quoted, sentenceOf } from '../explain'
import type { Pipeline, PipelineBlock } from './file'
import { fits } from './port-types'
import { Wiring, splitWire } from './wiring'

export interface Problem {
  message: string
  block?: string
  parameter?: string
  port?: string
  /** The pipeline still runs: the output does not depend on this block, or the fault is `overLimit`. */
  harmless?: boolean
  /** The bill breaks a limit of the round, so the grader would score a prediction of zeros. */
  overLimit?: boolean
}

export class PipelineError extends UserError {
  constructor(readonly problem: Problem) {
    super(problem.block ? `Block "${problem.block}": ${problem.message}` : problem.message)
  }
}

export function wiringOf({ blocks }: Pipeline, catalogue: Catalogue): Wiring {
  return new Wiring(blocks, (type) => catalogue.get(type)?.declaration)
}

const listed = (items: readonly { name: string }[]): string =>
  items.map(({ name }) => name).join(', ') || 'none'

const rangeFaults = ['invalid_type', 'invalid_value', 'invalid_union', 'too_small', 'too_big']

export function parameterProblems({ parameters }: PipelineBlock, { schema, declaration }: Block): Problem[] {
  return (schema.safeParse(parameters, { error: plainly }).error?.issues ?? []).map((issue) => {
    if (issue.code === 'unrecognized_keys') {
      const [parameter] = issue.keys
      return {
        parameter,
        message: `There is no parameter "${parameter}". It has: ${listed(declaration.parameters)}.`,
      }
    }
    const parameter = String(issue.path[0])
    const declared = declaration.parameters.find(({ name }) => name === parameter)
    const isOutOfRange = declared && declared.kind !== 'text' && rangeFaults.includes(issue.code)
    const message = isOutOfRange
      ? `${parameter} cannot be ${quoted(parameters[parameter])}. It takes: ${describeValues(declared)}`
      : sentenceOf(issue)
    return { parameter, message: `${message}.` }
  })
}

function wireProblem(
  wire: string | undefined,
  type: PortType,
  optional: boolean,
  wiring: Wiring,
): string | undefined {
  if (wire === undefined) return optional ? undefined : `needs a wire of type ${type}`
  const end = wiring.end(wire)
  if (!wiring.block(splitWire(wire).block)) return `is wired to "${wire}", and there is no such block`
  if (!end) return `is wired to "${wire}", which is not a known output`
  const offered = end.port.type === 'step' ? (wiring.typeOn(wire) ?? 'step') : end.port.type
  if (!fits(offered, type)) return `expects ${type}, but "${wire}" offers ${offered}`
  if (!optional && !wiring.source(wire)) return `gets nothing while "${end.block.id}" is bypassed`
  return undefined
}

function blockProblems(block: PipelineBlock, catalogue: Catalogue, wiring: Wiring): Problem[] {
  const definition = catalogue.get(block.type)
  if (!definition) return [{ message: `There is no block of type "${block.type}".` }]
  const { inputs } = definition.declaration
  const strays = Object.keys(block.inputs)
    .filter((port) => !inputs.some(({ name }) => name === port))
    .map((port) => ({ port, message: `There is no input "${port}". It has: ${listed(inputs)}.` }))
  const miswired = inputs.flatMap(({ name, type, optional }) => {
    const fault = wireProblem(block.inputs[name], type, optional || block.bypass === true, wiring)
    return fault ? [{ port: name, message: `Input "${name}" ${fault}.` }] : []
  })
  return [...parameterProblems(block, definition), ...strays, ...miswired]
}

/** Causes come before their effects, so the first that is not harmless is the one to show. */
export function problemsOf(pipeline: Pipeline, catalogue: Catalogue): Problem[] {
  const wiring = wiringOf(pipeline, catalogue)
  const twin = pipeline.blocks.find((block) => wiring.block(block.id) !== block)
  if (twin) return [{ block: twin.id, message: 'Two blocks have this id.' }]
  const cycle = wiring.cycle()
  if (cycle) return [{ block: cycle[0], message: `The wires form a cycle: ${cycle.join(' → ')}.` }]

  const used = wiring.reachable(pipeline.output)
  const isKnown = ({ type }: PipelineBlock): number => Number(catalogue.has(type))
  const problems: Problem[] = pipeline.blocks
    .toSorted((a, b) => isKnown(a) - isKnown(b))
    .flatMap((block) =>
      blockProblems(block, catalogue, wiring).map((problem) => ({
        ...problem,
        block: block.id,
        harmless: !used.has(block.id),
      })),
    )
  const outputFault = wireProblem(pipeline.output || undefined, 'estimate', false, wiring)
  if (outputFault) problems.push({ message: `The output ${outputFault}.` })
  return problems
}
