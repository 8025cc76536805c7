/** From a program to `estimator.py`. */
import type { DType, NodeId, Program, Shape } from '../array/program'
import type { Round } from '../contest/rounds'
import { VARIANCE_FLOOR } from '../maths/gaussian'
import { tracedBill } from '../meter/bill'
import { heapChunks } from '../meter/memory'
import { FLOPSCOPE_VERSION } from '../meter/prices'
import { scriptOf } from '../meter/script'
import { productsOf } from '../meter/workspaces'
import { Body, type Module } from './body'
import { LOADER, ownCalls, ownLoading, type Bundled } from './bundled'
import { TIMES_SOURCE, isShipped } from './expressions'
import { groupCalls, type PythonFunction } from './functions'
import { HEAP_SOURCE } from './heap'
import { writeLoop } from './loops'
import { Outline } from './outline'
import { withParts } from './parts'
import { strassenDefinitions } from './strassen'
import { docstring, firstFree, indent, kindOfLiteral, pythonInteger, wrap } from './text'
import { Labels } from './variables'

/** The file, beside `estimator.py`, that holds `data` when there is any. */
export const DATA_FILE = 'tables.npz'

export interface ShippedArray {
  name: string
  dtype: DType
  shape: Shape
  values: ArrayLike<number>
}

export interface PrintedEstimator {
  source: string
  data: ShippedArray[]
}

function definition(name: string, parameters: string[], doc: string, statements: string[]): string {
  const code = indent(statements).flatMap(wrap)
  return [...wrap(`def ${name}(${parameters.join(', ')}):`), ...indent(docstring(doc)), ...code].join('\n')
}

function routineDefinition(module: Module, routine: PythonFunction): string {
  const { outline } = module
  const [call] = routine.calls
  const body = new Body(module, call.frame)
  const results = routine.results.map((offset) => outline.steps[call.start + offset])
  for (const id of results) body.pinned.add(id)
  const arrays = routine.arrayParameters.map((slot) => {
    const id = outline.pattern(call).inputs[slot]
    const name = body.variables.claim(body.label(id) ?? 'shared', -1, { until: outline.lastReader(id) })
    body.texts.set(id, name)
    return name
  })
  const numbers = routine.numberParameters.map((offsets) => {
    const indices = offsets.map((offset) => outline.firstLiteral[call.start] + offset)
    const name = body.variables.claim(kindOfLiteral(outline.literals[indices[0]]), -1, { until: Infinity })
    for (const index of indices) body.literals.set(index, name)
    return name
  })
  body.write(call)
  body.finish(results)
  const parameters = [...arrays, ...numbers, ...(routine.draws ? ['rng'] : [])]
  return definition(routine.name, parameters, outline.program.frames[call.frame].doc ?? '', body.lines)
}

/** Names the values that `setup()` leaves for the estimate, and the constants that are shipped as data. */
function namesFor(ids: Iterable<NodeId>, labels: Labels): Map<NodeId, string> {
  const names = new Map<NodeId, string>()
  const taken = new Set<string>()
  for (const id of ids) {
    const name = firstFree(labels.anywhere(id) ?? 'constant', (candidate) => !taken.has(candidate))
    taken.add(name)
    names.set(id, name)
  }
  return names
}

const FALLBACK = `def mean_propagation(weights):
    """A cheap estimate for a network of any shape."""
    mean = fnp.zeros(weights[0].shape[0], dtype=fnp.float32)
    variance = mean + 1.0
    means = []
    for W in weights:
        mu = mean @ W
        v = fnp.maximum(variance @ fnp.square(W), ${VARIANCE_FLOOR})
        sigma = fnp.sqrt(v)
        gate = flops.stats.norm.cdf(mu / sigma).astype(fnp.float32)
        mean = mu * gate + sigma * flops.stats.norm.pdf(mu / sigma).astype(fnp.float32)
        variance = mu * mean + v * gate - fnp.square(mean)
        means.append(mean)
    return fnp.stack(means)`

function estimatorClass(setup: string[], first: string[], draws: boolean): string {
  return `class Estimator(BaseEstimator):
${setup.length ? `    def setup(self, ctx):\n${indent(indent(setup)).join('\n')}\n\n` : ''}\
    def predict(self, mlp, budget):
        needed = BILL if str(mlp.weights[0].dtype) == "float32" else BILL + CAST
        weights = [fnp.asarray(W, dtype=fnp.float32) for W in mlp.weights]
        if (mlp.width, mlp.depth) != (WIDTH, DEPTH) or budget < needed:
            print(
                f"This estimator is for {WIDTH}x{DEPTH} and {needed} FLOPs, not "
                f"{mlp.width}x{mlp.depth} and {budget}, so it returns mean propagation.",
                file=sys.stderr,
            )
            return mean_propagation(weights)
${indent(indent(first))
  .map((line) => `${line}\n`)
  .join('')}\
        return estimate(weights${draws ? ', fnp.random.default_rng(mlp.seed)' : ''})`
}

export function printEstimator(
  program: Program,
  round: Round,
  about: { name: string; note?: string },
  bundled: readonly Bundled[] = [],
): PrintedEstimator {
  const script = withParts(scriptOf(program))
  const { nodes, output } = script
  const labels = new Labels(script)
  const readByEstimate = new Set([...nodes.flatMap(({ setup, inputs }) => (setup ? [] : inputs)), output])
  const tables = namesFor(
    [...readByEstimate].filter((id) => nodes[id].setup && nodes[id].op !== 'scalar'),
    labels,
  )
  const shipped = namesFor(
    [...nodes.keys()].filter((id) => isShipped(nodes[id])),
    labels,
  )

  const globals = new Set<string>()
  const [estimate, setup] = [
    new Outline(script, false, [output]),
    new Outline(script, true, [...tables.keys()]),
  ].map((outline): Module => ({
    outline,
    labels,
    globals,
    writeLoop,
    functions: groupCalls(outline, globals),
    ambient: (id) => {
      const node = nodes[id]
      if (node.op === 'input')
        return `tables.${bundled.find(({ input }) => input === node.attributes.name)!.name}`
      return node.op === 'weights' ? `weights[${node.attributes.layer}]` : `tables.${tables.get(id)}`
    },
    shipped: (id) => `tables.data["${shipped.get(id)}"]`,
  }))
  const routines = [setup, estimate].flatMap((module) =>
    [...new Set(module.functions.values())]
      .sort((a, b) => a.calls[0].end - b.calls[0].end)
      .map((routine) => routineDefinition(module, routine)),
  )

  const setupBody = new Body(setup, 0)
  setupBody.write(setup.outline.root)
  for (const [id, name] of tables) setupBody.emit(`tables.${name} = ${setupBody.read(id).text}`)
  const estimateBody = new Body(estimate, 0)
  estimateBody.write(estimate.outline.root)
  estimateBody.finish([output])

  const draws = nodes.some(({ op }) => op === 'normal')
  const [products, chunks] = [productsOf(script), heapChunks(program)]
  const loading = [
    'folder = ctx.submission_dir or os.path.dirname(os.path.abspath(__file__))',
    `tables.data = fnp.load(os.path.join(str(folder), "${DATA_FILE}"))`,
  ]
  const definitions = [
    ...strassenDefinitions(products),
    chunks > 0 && HEAP_SOURCE,
    nodes.some(({ fused, inputs }) => fused?.kind === 'einsum' && inputs.length > 2) && TIMES_SOURCE,
    ...routines,
    tables.size > 0 &&
      definition(
        'make_tables',
        [],
        'The arrays that depend on neither the weights nor the draws.',
        setupBody.lines,
      ),
    definition(
      'estimate',
      draws ? ['weights', 'rng'] : ['weights'],
      "Each neuron's mean activation, as [depth][width].",
      estimateBody.lines,
    ),
    FALLBACK,
    bundled.length > 0 && LOADER,
    estimatorClass(
      [
        ...(shipped.size ? loading : []),
        ...(tables.size ? ['make_tables()'] : []),
        ...(products.length ? ['make_workspaces()'] : []),
        ...ownLoading(bundled),
        ...(chunks ? [`reserve_heap(${chunks})`] : []),
      ],
      ownCalls(bundled),
      draws,
    ),
  ]
    .filter(Boolean)
    .join('\n\n\n')

  const { flops, castAllowance } = tracedBill(program, round)
  const hasTables = tables.size + products.length + chunks + bundled.length > 0
  const header = [
    ...docstring(`${about.name}\n\n${about.note ?? ''}\n\nExported by Whetstone from pipeline.json.`),
    '',
    ...(bundled.length > 0 ? ['import importlib.util'] : []),
    ...(definitions.includes('math.inf') ? ['import math'] : []),
    ...(shipped.size + bundled.length > 0 ? ['import os'] : []),
    'import sys',
    ...(hasTables ? ['from types import SimpleNamespace'] : []),
    '',
    'import flopscope as flops',
    'import flopscope.numpy as fnp',
    'from whestbench import BaseEstimator',
    '',
    `WIDTH, DEPTH = ${program.width}, ${program.depth}`,
    `BILL = ${pythonInteger(flops)}  # FLOPs for one MLP, as flopscope ${FLOPSCOPE_VERSION} meters them${bundled.length > 0 ? ', without the bundled estimators' : ''}`,
    `CAST = ${pythonInteger(castAllowance)}  # more, if the weights arrive as float64`,
    ...(hasTables ? ['', 'tables = SimpleNamespace()'] : []),
  ]
  const data = [...shipped].flatMap(([id, name]) => {
    const node = nodes[id]
    return isShipped(node) ? [{ name, ...node.attributes }] : []
  })
  return { source: `${header.join('\n')}\n\n\n${definitions}\n`, data }
}
