import { Graph, layout } from '@dagrejs/dagre'
import type { Pipeline } from '#shared/pipeline/file'
import type { Declarations } from '#shared/pipeline/wiring'
import { CARD, cardsOf, firstRow, moveCards, OUTPUT, wiresOf, type Card, type Point } from './graph'

export const GAP = { across: 42, down: 24 }

/** Lays the cards out from left to right. */
export function tidy(pipeline: Pipeline, declarations: Declarations): Pipeline {
  const cards = cardsOf(pipeline, declarations)
  // dagre knows no ports, but it first orders each column by a walk along the edges. So the edges
  // point backwards, the walk starts at the output and follows the ports, and that order is kept.
  const graph = new Graph().setGraph({ rankdir: 'RL', align: 'UL', ranksep: GAP.across, nodesep: GAP.down })
  for (const card of cards.toReversed()) {
    // Centred on its first ports, so that the wires of a chain run straight.
    const height = 2 * Math.max(firstRow(card), card.height - firstRow(card))
    graph.setNode(card.id, { width: card.width, height })
  }
  for (const { from, to } of wiresOf(pipeline, declarations)) graph.setEdge(to.block, from.block, {})
  layout(graph, { disableOptimalOrderHeuristic: true })

  const corner = (card: Card): [string, Point] => {
    const { x, y } = graph.node(card.id)
    return [card.id, { x: x - card.width / 2, y: y - firstRow(card) }]
  }
  return moveCards(pipeline, new Map(cards.map(corner)))
}

/** A file may leave positions out. */
export function withPositions(pipeline: Pipeline, declarations: Declarations): Pipeline {
  if (pipeline.blocks.some((block) => !block.position)) return tidy(pipeline, declarations)
  if (pipeline.outputPosition) return pipeline
  const right = Math.max(0, ...pipeline.blocks.map((block) => block.position!.x + CARD.width))
  const y = pipeline.blocks.at(-1)?.position?.y ?? 0
  return moveCards(pipeline, new Map([[OUTPUT, { x: right + GAP.across, y }]]))
}

/** The first place at or below `wanted` where the card would cover no other. */
export function freePlace(card: Card, wanted: Point, cards: readonly Card[]): Point {
  const covered = cards.find(
    ({ id, position, width, height }) =>
      id !== card.id &&
      wanted.x < position.x + width &&
      position.x < wanted.x + card.width &&
      wanted.y < position.y + height &&
      position.y < wanted.y + card.height,
  )
  if (!covered) return wanted
  return freePlace(card, { x: wanted.x, y: covered.position.y + covered.height + GAP.down }, cards)
}
