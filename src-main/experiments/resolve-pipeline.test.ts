import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { resolveRound, roundNames } from '#shared/contest/rounds'
import { roundLabel } from '#shared/contest/suite'
import { parsePipeline, pipelineText } from '#shared/pipeline/file'
import { roundChoiceOf, withRound } from '#shared/pipeline/round'
import { preset, testEngine } from '#test/engine'

const { call, finish, home } = testEngine()
const roundOf = async (choice) => roundLabel(resolveRound((await call('resolvePipeline', choice)).round))

test('every round, and a custom one with its rules, comes back from a file', () => {
  for (const round of roundNames.flatMap((round) => [{ round }, { round, depth: 3, flopBudget: 1e9 }])) {
    const text = pipelineText(withRound(preset('covariance'), resolveRound(round)))
    expect(resolveRound(roundChoiceOf(parsePipeline(text)))).toEqual(resolveRound(round))
  }
  expect(() => parsePipeline(pipelineText({ ...preset('covariance'), round: 'Phase 1' }))).toThrow('phase1')
})

test('a preset for one round alone is used in it, and others in Phase 2', async () => {
  const names = ['warmup-best', 'phase1-best', 'kerdock-full', 'champion', 'covariance']
  expect(await Promise.all(names.map((source) => roundOf({ source })))).toEqual([
    'warmup',
    'phase1',
    'phase1',
    'phase2',
    'phase2',
  ])
})

test("a file's round stands unless another is named", async () => {
  const source = join(home, 'small.json')
  const small = { round: 'phase1', width: 8, depth: 2 }
  writeFileSync(source, pipelineText(withRound(preset('covariance'), resolveRound(small))))
  expect(await roundOf({ source })).toBe('8×2, phase1 rules')
  expect(await roundOf({ source, round: { depth: 3 } })).toBe('8×3, phase1 rules')
  expect(await roundOf({ source, round: { round: 'warmup' } })).toBe('warmup')

  const folder = join(home, 'mlps')
  const suite = { round: { width: 4, depth: 2 }, mlps: { kind: 'list', seeds: ['1'] } }
  await finish(call('startBake', { suite, truth: { samples: 1000 }, output: folder }))
  expect(await roundOf({ source, mlps: { kind: 'dataset', source: folder } })).toBe('4×2, phase1 rules')
})

test('settings may be text or an object', async () => {
  for (const set of [['points.rows=1,000'], { 'points.rows': 1000 }]) {
    const { pipeline } = await call('resolvePipeline', { source: 'champion', set })
    expect(pipeline.blocks).toEqual(preset('champion', 'points.rows=1000').blocks)
  }
})
