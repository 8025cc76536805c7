import { Graph, layout } from '@dagrejs/dagre'
import type { Pipeline } from '#shared/pipeline/file'
import type { Declarations } from '#shared/pipeline/wiring'
import {
  CARD,
  cardsOf,
  firstRow,
  moveCards,
  OUTPUT,
  wiresOf,
  type Card,
  type Point,
  type Wire,
} from './graph'

export const GAP = { across: 32, besideStacks: 52, down: 21 }
/** What the canvas has for cards in a 1440 × 900 window, and the zoom from which their text is 11 pixels high. */
export const ROOM = { width: 822, height: 400, legibleZoom: 0.85 }

/** Cards that stand one above another in a column, each wired to the next. */
type Stack = Card[]

/**
 * From the plainest layout to the most folded. `lists` folds only runs of steps or options, whose order
 * reads well downwards. Otherwise any block that passes on what it takes may stand under its source.
 */
const FOLDS = [
  { most: 1, lists: true },
  ...[true, false].flatMap((lists) => [4, 3, 2].map((most) => ({ most, lists }))),
]

/** No fold would bring more cards than this into view, so none is tried. */
const MOST_FOLDED = 40

function stacksOf(cards: Card[], wires: Wire[], { most, lists }: (typeof FOLDS)[number]): Stack[] {
  const stackOf = new Map(cards.map((card) => [card.id, [card]]))
  for (const { from, to } of wires) {
    const [upper, lower] = [stackOf.get(from.block)!, stackOf.get(to.block)!]
    const { id, inputs, outputs } = lower[0]
    const through = inputs.filter(({ type }) => id === OUTPUT || type === outputs[0]?.type)
    const passesOn = id === to.block && through.length === 1 && through[0].name === to.port
    if (!passesOn || (lists && !through[0].optional) || upper === lower || upper.length + lower.length > most)
      continue
    if (wires.filter((wire) => wire.from.block === from.block).length > 1) continue
    upper.push(...lower)
    for (const card of lower) stackOf.set(card.id, upper)
  }
  return [...new Set(stackOf.values())]
}

const heightOf = (stack: Stack): number =>
  stack.reduce((sum, { height }) => sum + height + GAP.down, 0) - GAP.down

/** Each stack's top left corner, in columns from left to right. */
function inColumns(stacks: Stack[], wires: Wire[]): Map<Stack, Point> {
  // dagre knows no ports, but it first orders each column by a walk along the edges. So the edges
  // point backwards, the walk starts at the output and follows the ports, and that order is kept.
  const ranksep = stacks.some(({ length }) => length > 1) ? GAP.besideStacks : GAP.across
  const graph = new Graph().setGraph({ rankdir: 'RL', align: 'UL', ranksep, nodesep: GAP.down })
  const nodeOf = new Map(stacks.flatMap((stack) => stack.map(({ id }) => [id, stack[0].id])))
  const widthOf = (stack: Stack): number => Math.max(...stack.map(({ width }) => width))
  for (const stack of stacks.toReversed()) {
    // Centred on its first ports, so that the wires of a chain run straight.
    const height = 2 * Math.max(firstRow(stack[0]), heightOf(stack) - firstRow(stack[0]))
    graph.setNode(stack[0].id, { width: widthOf(stack), height })
  }
  for (const { id } of stacks.flat())
    for (const { from } of wires.filter(({ to }) => to.block === id))
      if (nodeOf.get(id) !== nodeOf.get(from.block))
        graph.setEdge(nodeOf.get(id)!, nodeOf.get(from.block)!, {})
  layout(graph, { disableOptimalOrderHeuristic: true })

  const columns = new Map<number, Stack[]>()
  const middle = (stack: Stack): Point => graph.node(stack[0].id)
  for (const stack of stacks.toSorted((a, b) => middle(a).y - middle(b).y))
    columns.set(middle(stack).x, [...(columns.get(middle(stack).x) ?? []), stack])

  // dagre leaves much room, so the columns are pressed into the canvas's height, or the tallest one's.
  const band = Math.max(ROOM.height, ...[...columns.values()].map((column) => heightOf(column.flat())))
  const topOf = (stack: Stack): number => middle(stack).y - firstRow(stack[0])
  const top = Math.min(...stacks.map(topOf))
  const corners = new Map<Stack, Point>()
  for (const column of columns.values())
    column.forEach((stack, index) => {
      const y = Math.min(topOf(stack) - top, band - heightOf(column.slice(index).flat()))
      corners.set(stack, { x: middle(stack).x - widthOf(stack) / 2, y })
    })
  return corners
}

function placed(stacks: Stack[], wires: Wire[]): Card[] {
  return [...inColumns(stacks, wires)].flatMap(([stack, { x, y }]) =>
    stack.map((card, index) => ({
      ...card,
      position: { x, y: y + heightOf(stack.slice(0, index)) + GAP.down },
    })),
  )
}

export function boundsOf(cards: readonly Card[]): Point & { width: number; height: number } {
  const [x, y] = [
    Math.min(...cards.map(({ position }) => position.x)),
    Math.min(...cards.map(({ position }) => position.y)),
  ]
  const width = Math.max(...cards.map((card) => card.position.x + card.width)) - x
  return { x, y, width, height: Math.max(...cards.map((card) => card.position.y + card.height)) - y }
}

/** Lays the cards out from left to right, folded no more than it takes for them all to be read at once. */
export function tidy(pipeline: Pipeline, declarations: Declarations): Pipeline {
  const [cards, wires] = [cardsOf(pipeline, declarations), wiresOf(pipeline, declarations)]
  let best = { cards, zoom: 0 }
  for (const fold of cards.length > MOST_FOLDED ? FOLDS.slice(0, 1) : FOLDS) {
    const laidOut = placed(stacksOf(cards, wires, fold), wires)
    const { width, height } = boundsOf(laidOut)
    const zoom = Math.min(ROOM.width / width, ROOM.height / height)
    if (zoom > best.zoom) best = { cards: laidOut, zoom }
    if (zoom >= ROOM.legibleZoom) break
  }
  return moveCards(pipeline, new Map(best.cards.map(({ id, position }) => [id, position])))
}

/** Whether every card is where `tidy` puts it, so that no arrangement of the user's would be lost. */
export function isTidy(pipeline: Pipeline, declarations: Declarations): boolean {
  const places = (each: Pipeline): string =>
    JSON.stringify(cardsOf(each, declarations).map(({ position }) => position))
  return places(pipeline) === places(tidy(pipeline, declarations))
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
