import { expect, test } from 'vitest'
import { preset, testEngine } from '#test/engine'

const engine = testEngine()
const gains = { slice: 0.95, pairKurtosis: 0.9, lopsidedKurtosis: 1.1, core: 1.05, birthRows: 0.9 }

test("by gradients, a fit recovers a target's gains with one program, and keeps to its bounds", async () => {
  const request = {
    suite: { round: { round: 'phase2', width: 32, depth: 4 }, mlps: { kind: 'seed', seed: '7', count: 6 } },
    truth: { samples: 1000 },
    pipeline: preset('warmup-best'),
    target: preset('warmup-best', ...Object.entries(gains).map(([name, gain]) => `gains.${name}=${gain}`)),
    parameters: Object.keys(gains).map((parameter) => ({ block: 'gains', parameter })),
  } as const
  const { values, history } = await engine.finish(engine.call('startFit', request))
  values.forEach(({ parameter, after }) => expect(after, parameter).toBeCloseTo(gains[parameter], 2))
  expect(history[4] / history[0]).toBeLessThan(1e-3)
  const steps = engine.sent.filter(({ name }) => name === 'learn')
  expect(new Set(steps.map(({ input }) => input.lesson)).size).toBe(1)

  const parameters = request.parameters.with(0, { ...request.parameters[0], min: 0.95 })
  const bounded = await engine.finish(engine.call('startFit', { ...request, parameters, maxSteps: 4 }))
  expect(bounded.values[0].after).toBe(0.95)
})
