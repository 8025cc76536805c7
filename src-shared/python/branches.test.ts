// Every block's every branch under the real flopscope, deep enough for the chain's late terms to start.
import { readFileSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { expectFlopscopeToAgree } from '#test/flopscope'
import { presetWith, withStep } from '#test/steps'
import { projectRoot } from '#test/tools'
import { builtInBlocks } from '../blocks'
import { resolveRound } from '../contest/rounds'
import { compile } from '../pipeline/compile'
import { pipelineSchema } from '../pipeline/file'

const round = resolveRound({ width: 48, depth: 12, flopBudget: 1e15 })

const block = (id, type, inputs = {}, parameters = {}) => ({ id, type, inputs, parameters })
const ending = (pipeline, ...blocks) =>
  pipelineSchema.parse({ ...pipeline, blocks: [...pipeline.blocks, ...blocks], output: blocks.at(-1).id })
const forward = (id, points, steps) => block(id, 'forward', { network: 'network', points, steps })
const nudged = (pipeline, host, ...values) =>
  values.reduce((changed, value) => withStep(changed, host, { value, expression: '0.99 * value' }), pipeline)
const moments = ['preMean', 'preVariance', 'mean', 'variance']

const pipelines = [
  presetWith('phase2-best', 'strassen.callPrice=0'),
  // Three legs and the repair, under the same pruning and basis.
  presetWith(
    'phase2-best',
    ...['twoLegs=false', 'repair=true', 'completeBend=true', 'bendAtLastLayer=false'].map(
      (x) => `shortcuts.${x}`,
    ),
    ...[
      'gains.single=0.9',
      'chain.sweeps=2',
      'chain.sphere=false',
      'pruning.columns=1.5',
      'pruning.taper=0.3',
    ],
  ),
  nudged(
    presetWith('phase2-best', 'chain.bendTerms=false', 'chain.treeTerms=false', 'chain.coreFeedback=false'),
    'chain',
    ...[...moments, 'preCovariance', 'slice', 'core', 'skew', 'kurtosis', 'gate', 'covariance', 'estimate'],
  ),
  presetWith(
    'phase1-best',
    'points.bases=8',
    'prune.threshold=2.5',
    'prune.coldNeurons=0.1',
    'fold.threshold=2',
  ),
  nudged(presetWith('k3'), 'k3', ...moments, 'skew', 'kurtosis', 'slice'),
  nudged(presetWith('mean-propagation'), 'means', ...moments),
  withStep(presetWith('k3'), 'k3', { value: 'preMean', expression: '0', layers: '1' }),
  withStep(presetWith('derived-scale', 'pairs.terms=4'), 'covariance', {}, 'chain-scale'),
  presetWith('exact-pairs', 'pairs.nodes=3'),
  withStep(presetWith('warmup-best'), 'chain', {}, 'corrector'),
  withStep(presetWith('cumulant-chain'), 'chain', { place: 'inside', size: 4 }, 'corrector'),
  withStep(
    presetWith('covariance'),
    'covariance',
    { place: 'inside', features: 'pairs', size: 0 },
    'corrector',
  ),
  withStep(presetWith('mean-propagation'), 'means', { place: 'inside', features: 'own' }, 'corrector'),
  ending(
    presetWith('mean-propagation'),
    block('given', 'given-means', { estimate: 'means' }, { layers: '2-5, last' }),
    block('follower', 'covariance-propagation', { network: 'network', steps: 'given' }),
  ),
  presetWith('signed-hadamard', 'points.bases=2'),
  withStep(
    nudged(
      presetWith('kerdock-pruned', 'points.bases=2', 'prune.threshold=2', 'prune.coldNeurons=0'),
      'forward',
      ...moments,
    ),
    'forward',
    { value: 'estimate', expression: 'value + 1e-3 * (cs(covariance + preCovariance) + gate + kurtosis)' },
  ),
  nudged(presetWith('monte-carlo', 'points.rows=100'), 'forward', 'mean'),
  ending(
    presetWith('covariance'),
    block('plain', 'gaussian-points', {}, { rows: 600, antithetic: false }),
    block('white', 'whiten', { points: 'plain' }),
    block('design', 'kerdock-points', {}, { bases: 8 }),
    block('whiteDesign', 'whiten', { points: 'design' }),
    block('spread', 'first-layer-moments', { network: 'network' }),
    block('whole', 'first-layer-moments', { network: 'network' }, { match: 'covariance' }),
    block('control', 'control-variate', { anchor: 'covariance', after: 'spread' }, { layer: 4 }),
    block(
      'shift',
      'formula-step',
      { after: 'control' },
      { value: 'preVariance', expression: '0.99 * value' },
    ),
    block(
      'stretch',
      'formula-step',
      { after: 'shift' },
      { value: 'variance', expression: 'value + 0.01 * skew^2' },
    ),
    forward('one', 'white', 'stretch'),
    forward('other', 'whiteDesign', 'whole'),
    block('scaled', 'readout-scale', { estimate: 'one' }),
    block('both', 'fixed-blend', { analytic: 'scaled', sampled: 'other' }),
    block('blend', 'adaptive-blend', { analytic: 'covariance', sampled: 'both' }),
    block('custom', 'formula', { a: 'blend' }, { expression: 'layer < depth ? a : a + var_a' }),
  ),
]
const programs = [
  ...pipelines.map((pipeline) => compile(pipeline, round)),
  // Only a wide chain takes its symmetric products in strips, and only some widths fill a design.
  compile(presetWith('cumulant-chain'), resolveRound({ width: 384, depth: 2 })),
  compile(presetWith('kerdock-prefix'), resolveRound({ width: 16, depth: 12 })),
]

test('these pipelines have every block, with each of its switches both ways', () => {
  const blocks = pipelines.flatMap((pipeline) => pipeline.blocks)
  for (const [type, { schema, declaration }] of builtInBlocks) {
    // It is a user's code, and is exported in src-main/experiments/python.
    if (type === 'python-estimator') continue
    const settings = blocks
      .filter((each) => each.type === type)
      .map(({ parameters }) => schema.parse(parameters))
    expect(settings, type).not.toEqual([])
    for (const { name, kind, choices = kind === 'boolean' ? [false, true] : [] } of declaration.parameters)
      for (const choice of choices)
        expect
          .soft(
            settings.map((each) => each[name]),
            `${type}.${name}`,
          )
          .toContain(choice)
  }
})

test('and they run every routine of the source', () => {
  const written = ['blocks', 'maths'].flatMap((name) => {
    const folder = join(projectRoot, 'src-shared', name)
    const files = readdirSync(folder, { recursive: true }).filter((file) => /(?<!\.test)\.ts$/.test(file))
    return files.flatMap(
      (file) => readFileSync(join(folder, file), 'utf8').match(/(?<=routine\(\s*')\w+/g) ?? [],
    )
  })
  const run = new Set()
  for (const { nodes, frames } of programs)
    for (let { frame } of nodes) for (; frame > 0; frame = frames[frame].parent) run.add(frames[frame].name)
  expect(written.length).toBeGreaterThan(40)
  expect(written.filter((name) => !run.has(name))).toEqual([])
})

test('each is billed and predicted in Python as it is here', async () => {
  await expectFlopscopeToAgree(programs, { tolerance: 1e-4 })
})

test("large weights pass flopscope's checks of symmetry", async () => {
  const symmetric = ['covariance', 'derived-scale'].map((name) => compile(presetWith(name), round))
  await expectFlopscopeToAgree(symmetric, { gain: 3, tolerance: 1e-3 })
})
