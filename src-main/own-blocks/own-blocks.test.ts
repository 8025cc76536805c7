import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { resolveRound } from '#shared/contest/rounds'
import { compile } from '#shared/pipeline/compile'
import { pipelineSchema } from '#shared/pipeline/file'
import { scratchFolder } from '#test/scratch'
import { distrust, homeBlockFolder, trust } from './folders'
import { patience } from './guard'
import { ownBlocks, watchOwnBlocks } from './index'
import { scaffoldBlock } from './scaffold'

const round = resolveRound({ width: 8, depth: 3 })
const network = { id: 'network', type: 'network' }
const covariance = { id: 'covariance', type: 'covariance-propagation', inputs: { network: 'network' } }
const pipelineOf = (...blocks) =>
  pipelineSchema.parse({ format: 1, name: '', blocks, output: blocks.at(-1).id })
const pipeline = pipelineOf(network, covariance, {
  id: 'mine',
  type: 'mine',
  inputs: { estimate: 'covariance' },
})

function scaffolded() {
  const home = scratchFolder()
  const path = scaffoldBlock('mine', homeBlockFolder(home))
  /** Changes the file, and gives the place of the change. */
  const edit = (from, to) => {
    const text = readFileSync(path, 'utf8')
    expect(text).toContain(from)
    writeFileSync(path, text.replace(from, to))
    return `${path}:${text.slice(0, text.indexOf(from)).split('\n').length}: `
  }
  return { home, path, edit, trace: (traced = pipeline) => compile(traced, round, ownBlocks(home).catalogue) }
}

test('a new block traces as written, and is loaded again only when it changes', () => {
  const { home, edit, trace } = scaffolded()
  const operations = () => trace().nodes.flatMap(({ block, op }) => (block === 'mine' ? [op] : []))
  expect(operations()).toContain('maximum')
  expect(ownBlocks(home)).toBe(ownBlocks(home))
  edit("'max(means - shift, 0)'", "'sqrt(means)'")
  expect(operations()).toEqual(['sqrt'])
})

test('a file saved on Windows, with a helper beside it, loads', () => {
  const { home, path, edit, trace } = scaffolded()
  writeFileSync(join(path, '../helper.ts'), "export const text: string = 'exp(means)'")
  edit("'max(means - shift, 0)'", 'text')
  writeFileSync(
    path,
    `\uFEFFimport { text } from './helper'\n${readFileSync(path, 'utf8')}`.replaceAll('\n', '\r\n'),
  )
  expect(ownBlocks(home).faults).toEqual([])
  expect(trace().nodes.at(-1).op).toBe('exp')
})

test('the watcher reports a save', async () => {
  const { home, edit } = scaffolded()
  const onChange = vi.fn()
  onTestFinished(watchOwnBlocks(home, onChange))
  edit("'Mine'", "'Better'")
  await vi.waitFor(() => expect(onChange).toHaveBeenCalledOnce(), 5000)
})

describe('a mistake names its file and line', () => {
  test.each([
    ['syntax', "family: 'correction',", "family: 'correction' 3,", 'Unexpected token'],
    [
      'a foreign import',
      'export default',
      "import fs from 'node:fs'; fs; export default",
      'a block can import',
    ],
    [
      'an unknown function',
      'export default',
      "import { cosh } from 'whetstone'; cosh(); export default",
      `'whetstone' has no "cosh"`,
    ],
  ])('%s, when it loads', (_name, from, to, message) => {
    const { home, edit, trace } = scaffolded()
    trace()
    const place = edit(from, to)
    expect(ownBlocks(home).faults).toEqual([expect.stringContaining(place + message)])
    expect(trace).toThrow(`Block "mine": ${place}${message}`)
  })

  test.each([
    ['a formula', 'max(means - shift, 0)', 'max(1 + (2 * (3 - (4 / typo))), 0)', '"typo" is not defined'],
    ['shapes', 'max(means - shift, 0)', 'means @ means', 'in "means @ means"'],
    ['plain JavaScript', 'means: shrunk', 'means: shrunk.no.such', 'Cannot read properties of undefined'],
  ])('%s, when it is traced', (_name, from, to, message) => {
    const { edit, trace } = scaffolded()
    const place = edit(from, to)
    expect(trace).toThrow(place)
    expect(trace).toThrow(message)
  })

  test.each([
    ['paramters:', 'parameters:', 'in the declaration, parameters is missing. Is "paramters" misspelt?'],
    [
      'range: 5',
      'range: [0, 0.01]',
      "parameters.shift.range must be the slider's ends, as [lowest, highest], not 5",
    ],
    [
      'shift: 5, other: z',
      'shift: z',
      'parameters.shift must be a z.number(), z.boolean(), z.enum([…]), z.string() or arrayParameter',
    ],
    ["type: 'other'", "type: 'mine'", "type must be 'mine', like the file's name"],
    ["family: 'magic'", "family: 'correction'", 'family must be "network", '],
    ['sumary:', 'summary:', 'help.summary is missing. Is "sumary" misspelt?'],
    [
      "inputs: { estimate: 'guess' }",
      "inputs: { estimate: 'estimate' }",
      'inputs.estimate must be one of network, ',
    ],
    [
      '{ mean: shrunk }',
      '{ means: shrunk }',
      'in what the body returns, estimate.means is missing. Is "mean" misspelt?',
    ],
    ['return { estimat:', 'return { estimate:', 'estimate is missing. Is "estimat" misspelt?'],
    ['shrunk', '{ means: shrunk }', 'estimate must be { means }, not an array alone'],
    ['{ means: 3 }', '{ means: shrunk }', 'estimate.means must be an array, as `equations` makes, not 3'],
    ['return shrunk', 'return { estimate: { means: shrunk } }', 'what the body returns must be { estimate }'],
    ['{ shrnk:', '{ shrunk:', 'there is no equation "shrunk". There are: shrnk.'],
  ])('%s in place of %s', (to, from, message) => {
    const { edit, trace } = scaffolded()
    trace()
    const place = edit(from, to)
    expect(trace).toThrow(place)
    expect(trace).toThrow(message)
  })

  test.each([
    ['[{ adjust: () => missing }]', 'missing is not defined'],
    ['{ adjust: (moments) => moments }', 'in what the body returns, steps must be a list of steps'],
    ['[{ adjsut: (moments) => moments }]', 'in what the body returns, steps.0 must have one of'],
    [
      '[{ adjust: ({ m, S }) => ({ mean: m, S }) }]',
      'in what adjust returns, m is missing. Is "mean" misspelt?',
    ],
  ])('in a step that another block calls: %s', (steps, message) => {
    const { edit, trace } = scaffolded()
    edit("inputs: { estimate: 'estimate' }", 'inputs: {}')
    edit("outputs: { estimate: 'estimate' }", "outputs: { steps: 'propagationStep' }")
    const place = edit('const { shrunk }', `return { steps: ${steps} }; const { shrunk }`)
    const stepped = { ...covariance, inputs: { network: 'network', steps: 'mine' } }
    expect(() => trace(pipelineOf(network, { id: 'mine', type: 'mine' }, stepped))).toThrow(
      `Block "mine": ${place}${message}`,
    )
  })
})

test.each([
  ['export default', 'export const block =', 'export default'],
  ['.default(0)', '', 'needs a default'],
])('a declaration with %s changed is refused', (from, to, message) => {
  const { home, path, edit } = scaffolded()
  edit(from, to)
  const [fault] = ownBlocks(home).faults
  expect(fault).toContain(path)
  expect(fault).toContain(message)
})

test('a block may carry fields of its own, and ask for an equation that it did not need', () => {
  const { edit, trace } = scaffolded()
  edit('const { shrunk }', 'const { shrunk, spread }')
  edit('{ means: shrunk }', "{ means: shrunk, variance: spread, mine: 'anything' }")
  expect(trace().width).toBe(8)
})

test('an endless loop is stopped, and tracing works afterwards', () => {
  const { edit, trace } = scaffolded()
  const usual = patience.seconds
  onTestFinished(() => void (patience.seconds = usual))
  edit('const { shrunk }', 'for (;;); const { shrunk }')
  patience.seconds = 1
  expect(trace).toThrow('stopped after 1 s')
  patience.seconds = usual
  edit('for (;;); ', '')
  expect(trace().width).toBe(8)
})

test('a folder loads only while it is trusted', () => {
  const home = scratchFolder()
  const folder = join(home, 'downloaded')
  scaffoldBlock('theirs', folder)
  const isLoaded = () => ownBlocks(home).catalogue.has('theirs')
  expect(isLoaded()).toBe(false)
  trust(home, folder)
  expect(isLoaded()).toBe(true)
  distrust(home, `${folder}/.`)
  expect(isLoaded()).toBe(false)
})

test('nothing replaces a built-in block or an existing file', () => {
  const { home, path } = scaffolded()
  expect(() => scaffoldBlock('mine', homeBlockFolder(home))).toThrow('already exists')
  expect(() => scaffoldBlock('network', home)).toThrow('built-in')
  expect(() => scaffoldBlock('../up', home)).toThrow('small letters')
  mkdirSync(join(home, 'more'))
  writeFileSync(
    join(home, 'more/network.block.ts'),
    readFileSync(path, 'utf8').replace("'mine'", "'network'"),
  )
  trust(home, join(home, 'more'))
  expect(ownBlocks(home).faults).toEqual([expect.stringContaining('already a block of type "network"')])
})
