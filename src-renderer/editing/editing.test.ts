import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { builtInBlocks } from '#shared/blocks/index'
import { rounds } from '#shared/contest/rounds'
import { compile } from '#shared/pipeline/compile'
import { parsePipeline, pipelineText } from '#shared/pipeline/file'
import { presetNamed } from '#shared/pipeline/presets/index'
import { problemsOf } from '#shared/pipeline/validate'
import { Wiring } from '#shared/pipeline/wiring'
import { connect, disconnect, WireRules } from './connections'
import {
  addBlock,
  excerpt,
  insertBlocks,
  removeBlocks,
  renameBlock,
  setParameter,
  toggleBypass,
} from './edits'
import { cardsOf, moveCards, OUTPUT, portPoint, wiresOf } from './graph'
import { present, record, startHistory, travel } from './history'
import { tidy, withPositions } from './layout'
import { spliceIn, wireUnder } from './splice'
import { withTrueNote } from '#shared/pipeline/variant'

const declarations = (type) => builtInBlocks.get(type)?.declaration
const champion = tidy(presetNamed('champion'), declarations)
const blockOf = (pipeline, id) => pipeline.blocks.find((block) => block.id === id)
const end = (text) => ({ block: text.split('.')[0], port: text.split('.')[1] })
const wire = (from, to) => ({ from: end(from), to: end(to) })
const origin = { x: 0, y: 0 }

describe('wires', () => {
  const rules = new WireRules(champion, declarations)

  test('a wire of the wrong type is refused, with what was expected and what was offered', () => {
    expect(rules.refusal(wire('points.points', 'blend.sampled'))).toBe(
      '“sampled” expects an estimate, but was offered points.',
    )
    expect(rules.refusal(wire('forward.samples', `${OUTPUT}.estimate`))).toMatch(/offered samples/)
  })

  test('a cycle is refused, however short', () => {
    expect(rules.refusal(wire('blend.estimate', 'readout.estimate'))).toMatch(/cycle/)
    expect(rules.refusal(wire('readout.estimate', 'readout.estimate'))).toMatch(/cycle/)
    expect(rules.refusal(wire('forward.estimate', 'readout.estimate'))).toBeUndefined()
  })

  test('a wire is written as a preset writes it', () => {
    const loose = disconnect(champion, end('blend.sampled'), end(`${OUTPUT}.estimate`))
    expect(problemsOf(loose, builtInBlocks)).toHaveLength(2)
    const wires = [wire('forward.estimate', 'blend.sampled'), wire('blend.estimate', `${OUTPUT}.estimate`)]
    expect(wires.reduce((pipeline, each) => connect(pipeline, each, declarations), loose)).toEqual(champion)
  })
})

describe('a selection of several blocks', () => {
  const ids = ['covariance', 'readout']

  test('is pasted with its inner wires, and with those from blocks that are there', () => {
    const { blocks } = parsePipeline(pipelineText(excerpt(champion, ids)))
    expect(insertBlocks(champion, blocks, origin).pipeline.blocks.slice(-2)).toMatchObject([
      { id: 'covariance-2', inputs: { network: 'network' } },
      { id: 'readout-2', inputs: { estimate: 'covariance-2' }, parameters: { scale: 0.99187 } },
    ])
    const elsewhere = insertBlocks({ ...champion, blocks: [] }, blocks, origin).pipeline
    expect(elsewhere.blocks.map(({ inputs }) => inputs)).toEqual([{}, { estimate: 'covariance' }])
  })

  test('is deleted with every wire that left it', () => {
    expect(blockOf(removeBlocks(champion, ids), 'blend').inputs).toEqual({ sampled: 'forward' })
    expect(removeBlocks(champion, ['blend']).output).toBe('')
  })

  test('is bypassed and restored as one', () => {
    const bypassed = toggleBypass(toggleBypass(champion, ['readout']), ids)
    expect(bypassed.blocks.filter(({ bypass }) => bypass).map(({ id }) => id)).toEqual(ids)
    expect(pipelineText(toggleBypass(bypassed, ids))).toBe(pipelineText(champion))
  })

  test('cannot take a pipeline past its limit', () => {
    const many = Array.from({ length: 495 }, () => champion.blocks[0])
    expect(() => insertBlocks(champion, many, origin)).toThrow('at most 500 blocks')
  })
})

test('bypassing a block gives the same program as removing it and rewiring', () => {
  const rewired = connect(
    removeBlocks(champion, ['readout']),
    wire('covariance.estimate', 'blend.analytic'),
    declarations,
  )
  const bypassed = compile(toggleBypass(champion, ['readout']), rounds.warmup)
  expect(bypassed).toEqual(compile(rewired, rounds.warmup))
  expect(bypassed).not.toEqual(compile(champion, rounds.warmup))
})

test('a renamed block keeps its wires and its record of fitting, and a bad or taken id is refused', () => {
  const record = { parameters: ['blend.bias', 'blend-2.bias'], width: 1, depth: 1, seeds: [] }
  const renamed = champion.blocks.reduce((pipeline, { id }) => renameBlock(pipeline, id, `my-${id}`), {
    ...champion,
    fittedOn: [record],
  })
  expect(JSON.stringify(wiresOf(renamed, declarations)).replaceAll('my-', '')).toBe(
    JSON.stringify(wiresOf(champion, declarations)),
  )
  expect(renamed.fittedOn[0].parameters).toEqual(['my-blend.bias', 'blend-2.bias'])
  expect(() => renameBlock(champion, 'blend', 'readout')).toThrow('Another block has the id')
  expect(() => renameBlock(champion, 'blend', 'a.b')).toThrow('must start with a letter')
})

test("a preset's note stays through a move, but not through a change to what is computed", () => {
  const noteOf = (pipeline) => withTrueNote(pipeline, [{ pipeline: presetNamed('champion') }]).note
  const changed = setParameter(champion, 'points', 'rows', 10)
  expect([champion, changed, { ...changed, note: 'Mine' }].map(noteOf)).toEqual([
    champion.note,
    'A variant of champion.',
    'Mine',
  ])
})

describe('a block dropped on a wire', () => {
  const cards = new Map(cardsOf(champion, declarations).map((card) => [card.id, card]))
  const { x, y } = portPoint(cards.get('blend'), 'outputs', 'estimate')
  const drop = (type) => addBlock(champion, type, { x: x - 80, y: y - 40 })

  test('is spliced in if it fits, and a tidy pipeline stays so', () => {
    const { pipeline, ids } = drop('readout-scale')
    const spliced = spliceIn(pipeline, ids[0], declarations)
    expect([blockOf(spliced, ids[0]).inputs, spliced.output]).toEqual([{ estimate: 'blend' }, ids[0]])
    expect(spliced).toEqual(tidy(spliced, declarations))
  })

  test("leaves the user's own arrangement, but for the room that it needs", () => {
    const { pipeline, ids } = drop('readout-scale')
    const aside = { x: -500, y: 700 }
    const spliced = spliceIn(moveCards(pipeline, new Map([['points', aside]])), ids[0], declarations)
    expect(blockOf(spliced, 'points').position).toEqual(aside)
    expect(spliced.outputPosition.x).toBeGreaterThan(blockOf(spliced, ids[0]).position.x + 200)
  })

  test('is left loose if it does not fit, or has wires of its own', () => {
    const { pipeline, ids } = drop('gaussian-points')
    expect(spliceIn(pipeline, ids[0], declarations)).toBe(pipeline)
    const moved = moveCards(champion, new Map([['readout', { x: x - 80, y: y - 40 }]]))
    expect(wireUnder(moved, 'readout', declarations)).toBeUndefined()
  })
})

describe('undo', () => {
  function randomEdit(pipeline, [kind, a, b]) {
    const cards = cardsOf(pipeline, declarations)
    const pick = (items, index) => items[index % items.length]
    const { id } = pick(cards, a)
    const ends = (side) =>
      cards.flatMap((card) => card[side].map(({ name }) => ({ block: card.id, port: name })))
    const rules = new WireRules(pipeline, declarations)
    const to = pick(ends('inputs'), a)
    const from = pick(
      ends('outputs').filter((from) => !rules.refusal({ from, to })),
      b,
    )
    return pick(
      [
        () => addBlock(pipeline, pick([...builtInBlocks.keys()], a), { x: a, y: b }).pipeline,
        () => removeBlocks(pipeline, [id]),
        () => toggleBypass(pipeline, [id]),
        () => setParameter(pipeline, id, 'scale', b),
        () => moveCards(pipeline, new Map([[id, { x: a, y: b }]])),
        () => (from ? connect(pipeline, { from, to }, declarations) : pipeline),
        () => disconnect(pipeline, to),
        () => insertBlocks(pipeline, excerpt(pipeline, [id, pick(cards, b).id]).blocks, origin).pipeline,
      ],
      kind,
    )()
  }

  test('after 50 random edits, 50 undos give the first document and 50 redos the last', () => {
    const number = fc.noBias(fc.nat(9999))
    const edits = fc.array(fc.tuple(number, number, number), { minLength: 150, maxLength: 150 })
    const first = pipelineText(champion)
    const property = fc.property(edits, (edits) => {
      let history = startHistory(champion)
      for (const edit of edits)
        if (history.at < 50) history = record(history, randomEdit(present(history), edit))
      const last = pipelineText(present(history))
      expect(history.at).toBe(50)
      // Whatever the edits were, the file opens again and has no cycle.
      expect(new Wiring(parsePipeline(last).blocks, declarations).cycle()).toBeUndefined()
      for (let step = 0; step < 50; step++) history = travel(history, -1)
      expect(pipelineText(present(history))).toBe(first)
      for (let step = 0; step < 50; step++) history = travel(history, 1)
      expect(pipelineText(present(history))).toBe(last)
    })
    fc.assert(property, { seed: 7, numRuns: 20 })
  })

  test('a gesture is one step, an edit that changes nothing is none, and a new edit ends the redos', () => {
    const drag = (history, values) =>
      travel(
        values.reduce((next, value) => record(next, value, 'drag'), history),
        0,
      )
    const history = record(drag(drag(startHistory(0), [1, 2, 3]), [4, 5]), 5)
    expect(history.states).toEqual([0, 3, 5])
    expect(record(travel(history, -1), 9).states).toEqual([0, 3, 9])
    expect(present(travel(startHistory(0), -1))).toBe(0)
  })
})

test('an unknown block keeps its parameters and wires through loading, editing and saving', () => {
  const stranger = {
    id: 'new',
    type: 'from-the-future',
    parameters: { depth: 3 },
    inputs: { source: 'blend' },
  }
  const file = { ...champion, blocks: [...champion.blocks, stranger], output: 'new.best' }
  const loaded = withPositions(parsePipeline(JSON.stringify(file)), declarations)
  expect(wiresOf(loaded, declarations).slice(-2)).toEqual([
    wire('blend.estimate', 'new.source'),
    wire('new.best', `${OUTPUT}.estimate`),
  ])
  const saved = parsePipeline(pipelineText(setParameter(loaded, 'points', 'rows', 100)))
  expect(saved).toMatchObject({
    format: 2,
    output: 'new.best',
    blocks: expect.arrayContaining([expect.objectContaining(stranger)]),
  })
})
