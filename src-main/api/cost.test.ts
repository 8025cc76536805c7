import { describe, expect, test } from 'vitest'
import type { CostPart } from '#shared/meter/breakdown'
import type { Pipeline } from '#shared/pipeline/file'
import { withParameter } from '#shared/pipeline/overrides'
import { jsonOf, whetstone } from '#test/commands'
import { preset, testEngine } from '#test/engine'

const engine = testEngine()
const phase1 = { round: 'phase1' } as const
const small = { width: 64, depth: 10, flopBudget: 1e9 }
const sum = (values: number[]) => values.reduce((a, b) => a + b, 0)
const billOf = async (pipeline: Pipeline, round: object) =>
  (await engine.call('cost', { pipeline, round })).bill

describe('where a bill goes', () => {
  test('every part is the sum of its own parts, and of its layers', async () => {
    const { bill, parts } = await engine.call('cost', { pipeline: preset('phase2-best'), round: small })
    const kinds = new Set<string>()
    const check = (part: CostPart) => {
      kinds.add(part.kind)
      expect(sum(part.byLayer), part.name).toBe(part.effectiveCompute)
      if (part.kind === 'operation') return
      for (const key of ['flops', 'calls'] as const)
        expect(sum(part.parts.map((inner) => inner[key])), part.name).toBe(part[key])
      part.parts.forEach(check)
    }
    parts.forEach(check)
    expect([...kinds].sort()).toEqual(['block', 'operation', 'routine'])
    for (const { block, ...charge } of bill.byBlock)
      expect(parts.find(({ name }) => name === block)).toMatchObject(charge)
  })

  test("a forward pass's product at each layer has its closed-form price", async () => {
    const pipeline = preset('monte-carlo', 'points.rows=100', 'points.antithetic=false')
    const { parts } = await engine.call('cost', { pipeline, round: { width: 16, depth: 3 } })
    const partOf = (block: string, name: string) =>
      parts.find((part) => part.name === block)!.parts.find((part) => part.name === name)!
    const product = 100 * 16 * (2 * 16 - 1)
    expect(partOf('forward', 'matmul').byLayer).toEqual([0, 0, product, product])
    expect(partOf('points', 'matmul').byLayer).toEqual([0, product, 0, 0])
    expect(partOf('points', 'normal').byLayer.map(Math.sign)).toEqual([1, 0, 0, 0])
  })

  test('a saving is what the bill rises by without that block, and for a page a worker finds it', async () => {
    const pipeline = preset('kerdock-pruned')
    const savings = await engine.call('savings', { pipeline, round: phase1 })
    expect(savings.map(({ block }) => block)).toEqual(['strassen', 'prune', 'fold'])
    const without = { ...pipeline, blocks: pipeline.blocks.slice(0, -1), output: 'forward' }
    const [whole, plain] = [await billOf(pipeline, phase1), await billOf(without, phase1)]
    expect(savings[0]).toMatchObject({ flops: plain.flops - whole.flops, calls: plain.calls - whole.calls })
    expect(await engine.answer('savings', { pipeline, round: phase1 }, 'a page')).toEqual(savings)
    expect(engine.sent.map(({ name }) => name)).toEqual(['savings'])
  })

  test('the command gives the same parts and savings', async () => {
    const design = { pipeline: preset('kerdock-pruned'), round: phase1 }
    const printed = await jsonOf(
      whetstone('cost kerdock-pruned --round phase1 --routines --savings'.split(' ')),
    )
    const [[part], [saving]] = [
      (await engine.call('cost', design)).parts,
      await engine.call('savings', design),
    ]
    expect(printed.parts[0]).toMatchObject({ name: 'forward', flops: part.flops, by_layer: part.byLayer })
    expect(printed.savings[0]).toMatchObject({ block: 'strassen', flops: saving.flops })
  })
})

describe('over the budget', () => {
  test.for([
    ['champion', 'points.rows=100000', phase1, { block: 'points', parameter: 'rows' }],
    ['kerdock-pruned', 'few.rows=200000', phase1, { block: 'few', parameter: 'rows' }],
    ['phase2-best', 'chain.sweeps=1', { ...small, flopBudget: 1e6 }, { block: 'basis', parameter: 'rank' }],
    ['k3', undefined, { ...small, flopBudget: 1e6 }, { block: 'k3', parameter: undefined }],
  ] as const)(
    '%s has a problem on the parameter to lower, and still has a bill',
    async ([name, setting, round, place]) => {
      const pipeline = setting ? preset(name, setting) : preset(name)
      const { problems, bill } = await engine.call('check', { pipeline, round })
      expect(bill!.utilization).toBeGreaterThan(1)
      expect(problems).toEqual([
        { ...place, harmless: true, overLimit: true, message: expect.stringMatching(/\d% of the budget/) },
      ])
    },
  )
})

describe('fit to budget', () => {
  test.for([
    ['phase2-best', 'basis', 'rank', 0.001, small],
    ['kerdock-pruned', 'prune', 'threshold', 0.01, phase1],
  ] as const)('finds the largest fraction for %s %s.%s', async ([name, block, parameter, step, round]) => {
    const pipeline = preset(name)
    const utilization = 0.98 * (await billOf(pipeline, round)).utilization
    const { value, bill } = await engine.call('fitToBudget', {
      pipeline,
      round,
      block,
      parameter,
      utilization,
    })
    const next = await billOf(withParameter(pipeline, `${block}.${parameter}`, value + step), round)
    const share = ({ utilization, effectiveCompute, castAllowance }: typeof bill) =>
      utilization * (1 + castAllowance / effectiveCompute)
    expect(String(value)).toMatch(/^\d\.\d{1,3}$/)
    expect([share(bill) <= utilization, share(next) > utilization]).toEqual([true, true])
  })

  test('mends too few rows, whether whitening or the validator refuses them', async () => {
    const plain = preset('monte-carlo')
    const whiten = { id: 'whiten', type: 'whiten', parameters: {}, inputs: { points: 'points' } }
    const blocks = plain.blocks.map((block) =>
      block.inputs.points ? { ...block, inputs: { ...block.inputs, points: 'whiten' } } : block,
    )
    const fitFrom = async (rows: number) => {
      const pipeline = withParameter({ ...plain, blocks: [...blocks, whiten] }, 'points.rows', rows)
      const asked = { pipeline, round: phase1, block: 'points', parameter: 'rows', utilization: 0.1 }
      return (await engine.call('fitToBudget', asked)).value
    }
    const valid = await fitFrom(3000)
    expect(valid).toBeGreaterThan(6000)
    expect([await fitFrom(100), await fitFrom(1)]).toEqual([valid, valid])
  })

  test('stops where more would change nothing', async () => {
    const asked = { pipeline: preset('kerdock-pruned', 'points.bases=10'), round: phase1, utilization: 1 }
    expect((await engine.call('fitToBudget', { ...asked, block: 'points', parameter: 'bases' })).value).toBe(
      128,
    )
  })
})

test("nine tenths of phase2-best's bill are in routines that say what they do", async () => {
  const [chain] = (await engine.call('cost', { pipeline: preset('phase2-best'), round: {} })).parts
  expect(sum(chain.parts.filter(({ doc }) => doc).map(({ flops }) => flops))).toBeGreaterThan(
    0.9 * chain.flops,
  )
})
