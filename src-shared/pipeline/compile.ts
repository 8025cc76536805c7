/** From a pipeline to a program. */
import { cast, type Tensor } from '../array'
import { sameShape } from '../array/infer'
import type { Program } from '../array/program'
import { billedTo, inFrame, trace } from '../array/trace'
import { builtInBlocks } from '../blocks'
import type { BlockDeclaration } from '../blocks/declaration'
import type { Catalogue, PortRecord } from '../blocks/define'
import { wrapFunctions, type Estimate } from '../blocks/ports'
import type { Round } from '../contest/rounds'
import { UserError } from '../errors'
import { StepError, reader, type Step } from '../maths/steps/step'
import { markStrassen, type StrassenOptions } from '../meter/strassen-pass'
import type { Pipeline } from './file'
import { tracedParameters } from './parameters'
import { isStep } from './port-types'
import type { Wiring } from './wiring'
import { PipelineError, problemsOf, wiringOf } from './validate'

/** Runs a block's code on its bill, and pins any complaint on it. */
function asBlock<Result>(block: string, code: () => Result, stepPort?: string): Result {
  try {
    return billedTo(block, code)
  } catch (error) {
    if (!(error instanceof UserError) || error instanceof PipelineError) throw error
    const port = error instanceof StepError && stepPort ? { port: stepPort } : {}
    throw Object.assign(new PipelineError({ block, ...port, message: error.message }), { cause: error })
  }
}

function checkedMeans({ means }: Estimate, { depth, width }: Round): Tensor {
  if (sameShape(means.shape, [depth, width])) return means
  const hint = sameShape(means.shape, [width, depth]) ? ', which looks transposed' : ''
  throw new UserError(
    `An estimate must be depth ${depth} by width ${width}, not (${means.shape.join(', ')})${hint}.`,
  )
}

/** The input by which a block takes steps to run, and not to hand on. */
function stepPortOf({ inputs, outputs }: BlockDeclaration): string | undefined {
  return outputs.some(({ type }) => isStep(type)) ? undefined : inputs.find(({ type }) => isStep(type))?.name
}

/** By block: the most layers of its estimate that a later block reads. */
function layersReadOf({ output }: Pipeline, wiring: Wiring, catalogue: Catalogue): Map<string, number> {
  const read = new Map([[wiring.source(output)!.block.id, Infinity]])
  for (const { type, parameters, inputs } of wiring.upstream(output)) {
    const { readsLayers, schema } = catalogue.get(type)!
    const layers = readsLayers?.(schema.parse(parameters)) ?? Infinity
    for (const wire of Object.values(inputs)) {
      const source = wiring.source(wire)?.block.id
      if (source) read.set(source, Math.max(layers, read.get(source) ?? 0))
    }
  }
  return read
}

/** What a tool adds to a pipeline, to look inside it. */
export interface Additions {
  /** For each block that runs steps. They come after those on its wire. */
  stepsFor?: (block: string) => readonly Step[]
  /** Further results of the program, which those steps fill in. */
  results?: Record<string, Tensor>
  /** Numbers and arrays, as `block.parameter`, that each run supplies as inputs of those names. */
  inputs?: readonly string[]
}

/** Throws a `PipelineError` for the first problem that stops the pipeline from running. */
export function compile(
  pipeline: Pipeline,
  round: Round,
  catalogue: Catalogue = builtInBlocks,
  additions?: Additions,
): Program {
  const problem = problemsOf(pipeline, catalogue).find(({ harmless }) => !harmless)
  if (problem) throw new PipelineError(problem)
  const wiring = wiringOf(pipeline, catalogue)

  // A tool's steps look at every layer.
  const layersRead = additions?.stepsFor ? undefined : layersReadOf(pipeline, wiring, catalogue)
  const strassenRequests = new Map<string, StrassenOptions>()

  const program = trace(round, () => {
    const results = new Map<string, PortRecord>()
    const probes: Record<string, Tensor> = {}
    const valueOn = (wire: string | undefined): object | undefined => {
      const source = wiring.source(wire)
      return source && results.get(source.block.id)![source.port.name]
    }
    for (const block of wiring.upstream(pipeline.output)) {
      const { id, type, label, inputs } = block
      const definition = catalogue.get(type)!
      const { declaration, body } = definition
      const given = Object.fromEntries(declaration.inputs.map(({ name }) => [name, valueOn(inputs[name])]))
      const stepPort = stepPortOf(declaration)
      const wired = ((stepPort && given[stepPort]) || []) as Step[]
      // An own block may take steps for their other hooks, and publish nothing.
      let isPassedOver = wired.some(({ replace, replaceHeld }) => replace || replaceHeld)
      const added = [
        ...(isPassedOver ? [reader(() => (isPassedOver = false))] : []),
        ...(additions?.stepsFor?.(id) ?? []),
      ]
      if (stepPort && added.length > 0) given[stepPort] = [...wired, ...added]
      const run = (): void => {
        const frame = { kind: 'block', name: id, doc: label ?? declaration.title } as const
        const shape = { ...round, layersRead: layersRead?.get(id) }
        const outputs = inFrame(frame, () =>
          body(given, tracedParameters(block, definition, round, additions?.inputs), shape),
        )
        if (isPassedOver)
          throw new StepError('A step replaces a published value, and this block publishes none.')
        for (const { name, type } of declaration.outputs) {
          if (!outputs[name]) throw new UserError(`It gave nothing for its output "${name}".`)
          // Other blocks call steps and point sets later. Their maker still pays.
          outputs[name] = wrapFunctions(outputs[name], (call) => asBlock(id, call))
          if (type !== 'estimate') continue
          const estimate = outputs[name] as Estimate
          probes[id] = checkedMeans(estimate, round)
          if (estimate.strassen) strassenRequests.set(id, estimate.strassen)
        }
        results.set(id, outputs)
      }
      asBlock(id, run, stepPort)
    }
    const { means } = valueOn(pipeline.output) as Estimate
    return {
      output: billedTo(wiring.source(pipeline.output)!.block.id, () => cast(means, 'float32')),
      probes,
      results: additions?.results,
    }
  })
  const requests = [...strassenRequests].filter(([id]) => id in program.probes)
  return markStrassen(program, new Map(requests.map(([id, options]) => [program.probes[id], options])), round)
}
