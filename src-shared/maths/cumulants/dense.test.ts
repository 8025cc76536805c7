// Every neuron of every layer, against test-support/dense_chains.py.
import { expect, test } from 'vitest'
import { weightsFor } from '#test/backends'
import { presetWith, resultsOf, withStep } from '#test/steps'
import { runScript } from '#test/whest'
import { resolveRound } from '../../contest/rounds'
import { compile } from '../../pipeline/compile'

const round = resolveRound({ width: 64, depth: 8 })

function chain(...switchedOff) {
  const names = ['sphere', 'treeTerms', 'bendTerms', 'coreFeedback']
  const switches = Object.fromEntries(names.map((name) => [name, !switchedOff.includes(name)]))
  const pipeline = presetWith(
    'cumulant-chain',
    'chain.sweeps=120',
    ...switchedOff.map((name) => `chain.${name}=false`),
  )
  return [pipeline, ['chain', switches]]
}

const cases = {
  'covariance propagation': [presetWith('covariance'), ['covariance', { terms: 1 }]],
  'four Mehler terms': [
    withStep(presetWith('covariance'), 'covariance', { terms: 4 }, 'mehler-pairs'),
    ['covariance', { terms: 4 }],
  ],
  k3: [presetWith('k3'), ['k3', {}]],
  'the bare chain': chain('sphere', 'treeTerms', 'bendTerms', 'coreFeedback'),
  'tree terms': chain('bendTerms', 'coreFeedback'),
  'bend terms': chain('treeTerms', 'coreFeedback'),
  'the whole chain': chain(),
}

const dense = runScript('dense_chains.py', {
  weights: weightsFor(round).map((W) => [...W]),
  cases: Object.values(cases).map(([, request]) => request),
})

test.for(Object.keys(cases).map((name, at) => [name, at]))(
  '%s gives the dense values',
  async ([name, at]) => {
    const { output } = await resultsOf(compile(cases[name][0], round))
    const gaps = dense[at].flat().map((mean, place) => Math.abs(Math.max(0, mean) - output[place]))
    expect(Math.max(...gaps)).toBeLessThan(1e-9)
  },
)
