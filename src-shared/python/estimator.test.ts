import { execFileSync } from 'node:child_process'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { expectFlopscopeToAgree } from '#test/flopscope'
import { nestedProgram } from '#test/programs'
import { python } from '#test/tools'
import { rounds } from '../contest/rounds'
import { compile } from '../pipeline/compile'
import { presetNamed } from '../pipeline/presets'
import { printEstimator } from './estimator'
import { docstring, oneLine } from './text'

test('random routines and loops print as Python with the same values and the same bill', async () => {
  const programs = fc
    .sample(nestedProgram, { seed: 7, numRuns: 60 })
    .filter(({ nodes }) => nodes.length < 260)
  const sources = programs.map((program) => printEstimator(program, rounds.phase2, { name: '' }).source)
  expect(sources.filter((source) => source.includes('for layer in')).length).toBeGreaterThan(10)
  await expectFlopscopeToAgree(programs)
})

test('the champion is under 200 lines, with its routines as functions and its layers as loops', () => {
  const champion = presetNamed('champion')
  const { source } = printEstimator(compile(champion, rounds.phase1), rounds.phase1, champion)
  expect(source.split('\n').length).toBeLessThan(200)
  expect(source).toMatch(/def relu_moments\(mu, v\):\n {4}"""E relu/)
  expect(source.match(/for layer in range\(1, 3[12]\):/g)).toHaveLength(2)
})

test('any text comes back from a docstring as the same words', () => {
  const nasty = fc.constantFrom(
    '"',
    '"""',
    '\\',
    '\n',
    '\r',
    '\0',
    '{x}',
    "'",
    ' ',
    '\u2028',
    '\ud800',
    'é',
    'N{',
    'a',
  )
  const texts = fc.sample(fc.string({ unit: nasty, maxLength: 120 }), { seed: 3, numRuns: 300 })
  const read = 'import ast, json, sys; print(json.dumps([ast.literal_eval(s) for s in json.load(sys.stdin)]))'
  const input = JSON.stringify(texts.map((text) => docstring(text).join('\n')))
  expect(JSON.parse(execFileSync(python, ['-X', 'utf8', '-c', read], { input })).map(oneLine)).toEqual(
    texts.map(oneLine),
  )
})
