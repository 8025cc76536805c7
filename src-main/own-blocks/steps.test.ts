// docs/steps.md and docs/cumulant-chains.md, as a reader would use them.
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { resolveRound } from '#shared/contest/rounds'
import { bill } from '#shared/meter/bill'
import { compile } from '#shared/pipeline/compile'
import { parsePipeline } from '#shared/pipeline/file'
import { applyOverrides } from '#shared/pipeline/overrides'
import { presetNamed } from '#shared/pipeline/presets/index'
import { publishedValues } from '#shared/pipeline/values'
import { expectClose } from '#test/backends'
import { expectFlopscopeToAgree } from '#test/flopscope'
import { scratchFolder } from '#test/scratch'
import { presetWith, resultsOf, withStep } from '#test/steps'
import { projectRoot } from '#test/tools'
import { hashNodes } from '../runtime/evaluation/hashes'
import { homeBlockFolder } from './folders'
import { ownBlocks } from './index'

const page = (name) => readFileSync(join(projectRoot, 'docs', name), 'utf8')
const fenced = (name, language) =>
  page(name).match(new RegExp(`(?<=\`\`\`${language}\\n)[^\`][^]*?(?=\\n\`\`\`)`, 'g'))
const [tutorial, crowding] = fenced('steps.md', 'ts')
const [oneLine, pipelineText] = fenced('steps.md', 'json')
const pipeline = parsePipeline(pipelineText)
const round = resolveRound({ width: 24, depth: 5 })

function catalogueWith(source) {
  const home = scratchFolder()
  mkdirSync(homeBlockFolder(home), { recursive: true })
  writeFileSync(join(homeBlockFolder(home), 'fifth-cumulant.block.ts'), source)
  const { catalogue, faults } = ownBlocks(home)
  expect(faults).toEqual([])
  return catalogue
}
/** The tutorial's block with another body. */
const withBody = (body, ports = '') =>
  catalogueWith(
    tutorial
      .replace('equations, z', 'formula, stack, z')
      .replace(/ {2}body:[^]*/, `${ports} body: ({ after = [] }) => {${body}} })`),
  )

test('the tutorial adds a term with a memory in under 40 lines, and gets its bill and export', async () => {
  expect(tutorial.split('\n').length).toBeLessThan(40)
  const catalogue = catalogueWith(tutorial)
  const programWith = (...settings) =>
    compile(applyOverrides(pipeline, settings, catalogue), round, catalogue)
  const [remembering, forgetting] = [programWith(), programWith('fifth.memory=0')]
  const [withMemory, without] = await Promise.all(
    [remembering, forgetting].map(async (each) => (await resultsOf(each)).output),
  )
  // The first layer has no fifth cumulant to hand on, so the third is the first to differ.
  expect(withMemory.slice(0, 48)).toEqual(without.slice(0, 48))
  expect(withMemory.slice(48, 72)).not.toEqual(without.slice(48, 72))

  const blocks = pipeline.blocks.map((block) =>
    block.id === 'fifth' ? { ...JSON.parse(oneLine), id: 'fifth', inputs: {} } : block,
  )
  expectClose((await resultsOf(compile({ ...pipeline, blocks }, round))).output, without, 1e-12)

  const { flops } = bill(remembering, round).byBlock.find(({ block }) => block === 'fifth')
  expect(flops).toBeGreaterThan(4 * 2 * 24 ** 2)
  await expectFlopscopeToAgree([remembering], { tolerance: 1e-4 })
})

test("a correction from sums over pairs and hubs leaves the chain's own work as it was", async () => {
  const catalogue = withBody(`
    ${crowding}
    const estimate = (layer) => {
      const { values, held, weights, state, restore } = layer
      if (!('legs' in held)) return undefined
      const sums = formula('rs(slice^2) + cs(core) + cs(hubCurvature↓ * legs[0] * legs[1]^2) + cs(newestLegs[0]^2)', { ...held })
      const scope = { ...values, weights, old: state.carried, x: restore(sums), y: crowding(layer) }
      state.carried = formula('(has(old) ? gate * (old @ weights) : 0) + 1e-4 * (x + y)', scope)
      return formula('estimate + carried', { ...values, ...state })
    }
    return { steps: [...after, { replace: { estimate } }] }`)
  const plain = presetWith('phase2-best', 'pruning.columns=1')
  const [before, after] = [plain, withStep(plain, 'chain', {}, 'fifth-cumulant')].map((each) =>
    compile(each, round, catalogue),
  )
  const kept = new Set(hashNodes(after).digests)
  expect(hashNodes(before).digests.filter((digest) => !kept.has(digest))).toHaveLength(1)
  const [original, corrected] = await Promise.all(
    [before, after].map(async (each) => (await resultsOf(each)).output),
  )
  expect(corrected.every(Number.isFinite)).toBe(true)
  expect(corrected.slice(-24)).not.toEqual(original.slice(-24))
})

test('one step in two blocks has a state in each', async () => {
  const catalogue = withBody(`return { steps: [{ replace: { estimate: ({ values, state }) =>
    (state.count = formula('has(count) ? count + 1 : 0 * mean + 1', { ...values, ...state })) } }] }`)
  const twice = withStep(presetNamed('fixed-blend'), 'covariance', {}, 'fifth-cumulant')
  const blocks = twice.blocks.map((block) => ({
    ...block,
    bypass: block.type === 'readout-scale',
    inputs: block.type === 'forward' ? { ...block.inputs, steps: twice.blocks.at(-1).id } : block.inputs,
  }))
  const { output } = await resultsOf(compile({ ...twice, blocks }, round, catalogue))
  expectClose(
    output.filter((_, at) => at % 24 === 0),
    [1, 2, 3, 4, 5],
    1e-12,
  )
})

test.for([
  [
    '{ replace: { mean: ({ values }) => values.skew } }',
    /fifth-cumulant\.block\.ts:\d+: It reads "skew" to replace "mean"/,
  ],
  ['{ replace: { mean: () => ({}) } }', /block\.ts:\d+: .*an array, a number or nothing/],
  ['{ replace: () => 1 }', /block\.ts:\d+: .*a function for each value/],
  ['{ mean: () => 1 }', /must have one of replace, replaceHeld, not mean/],
])('the step %s is refused with its cause', ([step, message]) => {
  const stepped = withStep(presetNamed('covariance'), 'covariance', {}, 'fifth-cumulant')
  expect(() => compile(stepped, round, withBody(`return { steps: [${step}] }`))).toThrow(message)
})

test('a block that takes steps and publishes nothing does not pass one over in silence', () => {
  const ports = "inputs: { steps: 'propagationStep?' }, outputs: { estimate: 'estimate' },"
  const blocks = [{ id: 'mine', type: 'fifth-cumulant', inputs: {}, parameters: {} }]
  const source = tutorial
    .replace('equations', 'ones')
    .replace(/ {2}inputs:[^]*/, `${ports} body: () => ({ estimate: { means: ones([5, 24]) } }) })`)
  const stepped = withStep({ ...pipeline, blocks, output: 'mine' }, 'mine', {})
  expect(() => compile(stepped, round, catalogueWith(source))).toThrow('this block publishes none')
})

test('the pages list the values that the blocks publish', () => {
  const rows = page('steps.md')
    .match(/^\| `\w+` +\| n.*/gm)
    .map((row) => row.split('|').map((cell) => cell.trim()))
  ;['mean-propagation', 'covariance', 'k3', 'cumulant-chain', 'monte-carlo'].forEach((name, column) => {
    const values = publishedValues(presetNamed(name), round)
    const marks = values.flatMap(({ value, isShared, isReplaceable }) =>
      isShared ? [`\`${value}\` ${isReplaceable ? 'R' : '·'}`] : [],
    )
    expect(marks.sort(), name).toEqual(
      rows.flatMap((row) => (row[4 + column] ? [`${row[1]} ${row[4 + column]}`] : [])).sort(),
    )
    for (const { value, isShared } of values)
      if (!isShared) expect(page('cumulant-chains.md')).toContain(`\`${value}\``)
  })
})

test("the chain's page shows formulas just as the source has them", () => {
  const folder = join(projectRoot, 'src-shared/maths/cumulants')
  const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.ts'))
  const source = files.map((file) => readFileSync(join(folder, file), 'utf8')).join()
  const lines = fenced('cumulant-chains.md', 'text').flatMap((block) => block.split('\n'))
  expect(lines.length).toBeGreaterThan(20)
  expect(lines.filter((line) => !source.includes(`${line.replace(' = ', ": '")}'`))).toEqual([])
})
