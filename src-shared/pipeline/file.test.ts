import fc from 'fast-check'
import { expect, test } from 'vitest'
import { altered, mistyped, seeded, soupOf, unlessRefused } from '#test/fuzz'
import { builtInBlocks } from '../blocks'
import { resolveRound } from '../contest/rounds'
import { compile } from './compile'
import { parsePipeline, pipelineLimits, pipelineSchema, pipelineText } from './file'
import { applyOverrides } from './overrides'
import { presetNamed } from './presets'

const round = resolveRound({ width: 4, depth: 2 })
const champion = presetNamed('champion')
const text = pipelineText(champion)
const lineOf = (part: string) => text.split('\n').findIndex((line) => line.includes(part)) + 1

test.for([
  [
    'a key given twice',
    text.replace('"rows"', '"rows": 10, "rows"'),
    `'rows' encountered on line ${lineOf('"rows"')}`,
  ],
  ['a last comma', text.replace('"blend"\n}', '"blend",\n}'), `on line ${lineOf('"output"') + 1}`],
  ['a comment', text.replace('"rows"', '// more\n"rows"'), 'JSON has no comments'],
  ["Python's True", text.replace('true', 'True'), `on line ${lineOf('true')}`],
  [
    'a null',
    text.replace('5500', 'null'),
    'blocks.3.parameters.rows must be a number, true, false, text, or an array',
  ],
  ['deep nesting', '['.repeat(pipelineLimits.characters), 'nested too deeply'],
  ['too much text', text.padEnd(pipelineLimits.characters + 1), 'at most'],
])('a file with %s is refused with its cause', ([, file, cause]) => {
  expect(() => parsePipeline(file)).toThrow(cause)
})

test('a mistyped file is refused, or read as JSON.parse reads it', async () => {
  await fc.assert(
    fc.asyncProperty(mistyped(text), async (file) => {
      const pipeline = await unlessRefused(() => parsePipeline(file))
      if (pipeline) expect(pipeline).toEqual(pipelineSchema.parse(JSON.parse(file)))
    }),
    seeded(500),
  )
})

test('an altered pipeline is refused, or gives means of the right shape', async () => {
  await fc.assert(
    fc.asyncProperty(fc.oneof(altered(champion), altered(presetNamed('phase1-best'))), async (file) => {
      const program = await unlessRefused(() => compile(parsePipeline(JSON.stringify(file)), round))
      if (program) expect(program.nodes[program.output].shape).toEqual([2, 4])
    }),
    seeded(300),
  )
})

test('a setting is refused, or changes the parameter that it names and no other', async () => {
  const settings = fc.tuple(
    fc.oneof(
      fc.constant('points.rows='),
      soupOf(['points', 'rows', '.', '=', ' ', '__proto__', 'constructor'], 5),
    ),
    soupOf([...'0159,.e-^%= ', 'true']),
  )
  const withoutRows = (pipeline) => JSON.stringify(pipeline, (key, value) => (key === 'rows' ? 0 : value))
  await fc.assert(
    fc.asyncProperty(settings, async (parts) => {
      const changed = await unlessRefused(() => applyOverrides(champion, [parts.join('')], builtInBlocks))
      if (!changed) return
      expect(withoutRows(changed)).toBe(withoutRows(champion))
      await unlessRefused(() => compile(changed, round))
    }),
    seeded(300),
  )
  expect(() => applyOverrides(champion, ['rows=4'], builtInBlocks)).toThrow('Did you mean points.rows?')
})
