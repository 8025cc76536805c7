import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder } from '#test/scratch'
import { whest } from '#test/tools'
import { whestAll } from '#test/whest'
import { concatenate, expand, formula, loop, named, ones, stack } from '../array'
import { trace } from '../array/trace'
import { whestRules } from '../contest/official'
import { resolveRound } from '../contest/rounds'
import { bill } from '../meter/bill'
import { printEstimator } from './estimator'

test('a toy whose state grows with each layer prints as one loop, and whest run meters our bill', () => {
  const round = resolveRound({ round: 'phase1', width: 16, depth: 9 })
  const program = trace(round, (weights) => {
    let history = ones([1, round.width])
    const means = []
    loop('layer', 0, round.depth, (layer) => {
      const { moved } = named({ moved: formula('max(history @ W, 0)', { history, W: weights[layer] }) })
      means.push(named({ m: formula('cs(moved) / count', { moved, count: layer + 2 }) }).m)
      history = named({ history: concatenate([moved, expand(means[layer], 0)]) }).history
    })
    return { output: stack(means) }
  })
  const { source } = printEstimator(program, round, { name: 'toy' })
  expect(source).toContain('for layer in range(8):')

  const folder = scratchFolder()
  const [estimator, dataset] = [join(folder, 'estimator.py'), join(folder, 'data')]
  writeFileSync(estimator, source)
  execFileSync(
    whest,
    ['dataset', 'bake', '--n-mlps=1', '--n-samples=10', '--width=16', '--depth=9', `--output=${dataset}`],
    { stdio: 'ignore', env: { ...process.env, HF_HOME: folder } },
  )
  const { run } = whestAll({
    run: ['run', '--estimator', estimator, '--dataset', dataset, ...whestRules(round)],
  })
  expect(JSON.parse(run.stdout).results.per_mlp).toMatchObject([{ flops_used: bill(program, round).flops }])
})
