import fc from 'fast-check'
import { expect, test } from 'vitest'
import { builtInBlocks } from '#shared/blocks/index'
import { presetNamed, presets } from '#shared/pipeline/presets/index'
import { randomPipeline } from '#test/pipelines'
import { cardsOf, portPoint, wiresOf } from './graph'
import { freePlace, tidy } from './layout'
import { isUnder, pointsAlong, routeOf } from './route'

const declarations = (type) => builtInBlocks.get(type)?.declaration
const overlap = (a, b) =>
  Math.max(a.position.x, b.position.x) < Math.min(a.position.x + a.width, b.position.x + b.width) &&
  Math.max(a.position.y, b.position.y) < Math.min(a.position.y + a.height, b.position.y + b.height)

function expectTidy(pipeline) {
  const tidied = tidy(pipeline, declarations)
  const cards = cardsOf(tidied, declarations)
  const at = Object.fromEntries(cards.map(({ id, position }) => [id, position]))
  expect(cards.filter((a) => cards.some((b) => a !== b && overlap(a, b)))).toEqual([])
  const wires = wiresOf(tidied, declarations)
  const isOnward = (a, b) => a.x < b.x - 100 || (a.x === b.x && a.y < b.y)
  expect(wires.filter(({ from, to }) => !isOnward(at[from.block], at[to.block]))).toEqual([])

  const byId = new Map(cards.map((card) => [card.id, card]))
  for (const { from, to } of wires) {
    const ends = [
      portPoint(byId.get(from.block), 'outputs', from.port),
      portPoint(byId.get(to.block), 'inputs', to.port),
    ]
    const hidden = pointsAlong(routeOf(...ends, cards)).filter((point) =>
      cards.some((card) => isUnder(card, point)),
    )
    expect(hidden, `${from.block} to ${to.block}`).toEqual([])
  }

  // A source with several wires cannot follow the port order of all its takers.
  const single = wires.filter((wire) =>
    wires.every((other) => other === wire || other.from.block !== wire.from.block),
  )
  for (const { id } of cards) {
    const heights = single.filter(({ to }) => to.block === id).map(({ from }) => at[from.block])
    heights.forEach((above, index) => {
      for (const below of heights.slice(index + 1))
        if (below.x === above.x) expect(below.y).toBeGreaterThan(above.y)
    })
  }
}

test('tidying puts no card over a card or a wire, reads from left to right or downwards, and follows the order of ports', () => {
  for (const { pipeline } of presets) expectTidy(pipeline)
  fc.assert(fc.property(randomPipeline, expectTidy), { seed: 11, numRuns: 40 })
})

test('swapping two wires swaps their sources', () => {
  const champion = presetNamed('champion')
  const isAnalyticAbove = (inputs) => {
    const blocks = champion.blocks.map((block) => (block.id === 'blend' ? { ...block, inputs } : block))
    const y = (id) =>
      tidy({ ...champion, blocks }, declarations).blocks.find((block) => block.id === id).position.y
    return y('readout') < y('forward')
  }
  expect(isAnalyticAbove({ sampled: 'forward', analytic: 'readout' })).toBe(true)
  expect(isAnalyticAbove({ sampled: 'readout', analytic: 'forward' })).toBe(false)
})

test('a file with a cycle, a block wired to itself or a missing source is still laid out', () => {
  const scale = (id, estimate) => ({ id, type: 'readout-scale', parameters: {}, inputs: { estimate } })
  const blocks = [
    scale('a', 'b'),
    scale('b', 'a'),
    scale('c', 'c'),
    scale('d', 'gone'),
    scale('constructor', 'd'),
  ]
  const cards = cardsOf(tidy({ format: 1, name: '', blocks, output: 'a' }, declarations), declarations)
  expect(cards.every(({ position }) => Number.isFinite(position.x + position.y))).toBe(true)
  expect(cards.filter((a) => cards.some((b) => a !== b && overlap(a, b)))).toEqual([])
})

test('a new card finds a place clear of the others', () => {
  const cards = cardsOf(tidy(presetNamed('champion'), declarations), declarations)
  const card = { ...cards[1], id: 'new' }
  const placed = { ...card, position: freePlace(card, card.position, cards) }
  expect(cards.some((other) => overlap(placed, other))).toBe(false)
})
