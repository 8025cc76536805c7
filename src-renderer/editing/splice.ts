/** Dropping a block on a wire puts it into that wire. */
import type { Pipeline } from '#shared/pipeline/file'
import type { Declarations } from '#shared/pipeline/wiring'
import { connect, portFor, WireRules } from './connections'
import { removeBlocks } from './edits'
import { cardsOf, moveCards, portPoint, wiresOf, type Card, type Point, type Wire } from './graph'
import { GAP, isTidy, tidy } from './layout'
import { isUnder, pointsAlong, routeOf } from './route'

/** The two wires that would take the place of one, if the block takes and gives its type. */
function detour(pipeline: Pipeline, id: string, wire: Wire, declarations: Declarations): Wire[] | undefined {
  const declaration = declarations(pipeline.blocks.find((block) => block.id === id)!.type)
  const type = new WireRules(pipeline, declarations).typeOf(wire.from, 'outputs')
  const [input, output] = [portFor(declaration, 'inputs', type), portFor(declaration, 'outputs', type)]
  if (!input || !output) return undefined
  return [
    { from: wire.from, to: { block: id, port: input.name } },
    { from: { block: id, port: output.name }, to: wire.to },
  ]
}

function distanceUnder(card: Card, points: Point[]): number {
  const middle = { x: card.position.x + card.width / 2, y: card.position.y + card.height / 2 }
  const under = points.filter((point) => isUnder(card, point))
  return Math.min(...under.map(({ x, y }) => Math.hypot(x - middle.x, y - middle.y)))
}

/** The fitting wire that passes nearest the middle of a block, if the block has no wires of its own. */
export function wireUnder(pipeline: Pipeline, id: string, declarations: Declarations): Wire | undefined {
  const wires = wiresOf(pipeline, declarations)
  const isLoose = wires.every(({ from, to }) => from.block !== id && to.block !== id)
  if (!isLoose || !pipeline.blocks.some((block) => block.id === id)) return undefined
  const cards = new Map(cardsOf(pipeline, declarations).map((card) => [card.id, card]))
  const others = [...cards.values()].filter((card) => card.id !== id)
  const pointsOf = ({ from, to }: Wire): Point[] =>
    pointsAlong(
      routeOf(
        portPoint(cards.get(from.block)!, 'outputs', from.port),
        portPoint(cards.get(to.block)!, 'inputs', to.port),
        others,
      ),
    )
  return wires
    .map((wire) => ({ wire, distance: distanceUnder(cards.get(id)!, pointsOf(wire)) }))
    .filter(({ wire, distance }) => distance < Infinity && detour(pipeline, id, wire, declarations))
    .sort((a, b) => a.distance - b.distance)[0]?.wire
}

/** Splices a block into the wire under it, and moves what comes after it to make room. A tidy pipeline stays so. */
export function spliceIn(pipeline: Pipeline, id: string, declarations: Declarations): Pipeline {
  const wire = wireUnder(pipeline, id, declarations)
  if (!wire) return pipeline
  const joined = detour(pipeline, id, wire, declarations)!.reduce(
    (next, part) => connect(next, part, declarations),
    pipeline,
  )
  if (isTidy(removeBlocks(pipeline, [id]), declarations)) return tidy(joined, declarations)
  const cards = cardsOf(pipeline, declarations)
  const [source, card, target] = [wire.from.block, id, wire.to.block].map((each) =>
    cards.find((card) => card.id === each)!,
  )
  const x = Math.max(card.position.x, source.position.x + source.width + GAP.across)
  const push = Math.max(0, x + card.width + GAP.across - target.position.x)
  const positions = new Map(
    cards
      .filter((other) => other !== source && other.position.x >= target.position.x)
      .map(({ id, position }) => [id, { x: position.x + push, y: position.y }]),
  )
  return moveCards(joined, positions.set(id, { x, y: card.position.y }))
}
