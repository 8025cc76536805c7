/** Putting new blocks on the canvas. */
import type { Pipeline } from '#shared/pipeline/file'
import { connect, opposite, portFor, wireBetween, type Held } from '../../../editing/connections'
import { addBlock, type Added } from '../../../editing/edits'
import { CARD, cardsOf, moveCards, portPoint, type Point } from '../../../editing/graph'
import { freePlace } from '../../../editing/layout'
import { spliceIn } from '../../../editing/splice'
import { useCanvas } from '../../../stores/canvas'
import { useCatalogue } from '../../../stores/catalogue'
import { useDocument } from '../../../stores/document'

export function commitAdded({ pipeline, ids }: Added): void {
  const document = useDocument()
  document.edit(pipeline)
  document.selection = ids
}

/** The document with a new block whose title lies under `place`. */
export function withBlockAt(type: string, place: Point): Added {
  return addBlock(useDocument().pipeline, type, { x: place.x - CARD.width / 2, y: place.y - CARD.header / 2 })
}

function movedClear(pipeline: Pipeline, id: string): Pipeline {
  const cards = cardsOf(pipeline, useCatalogue().declaration)
  const card = cards.find((card) => card.id === id)!
  return moveCards(pipeline, new Map([[id, freePlace(card, card.position, cards)]]))
}

/** Adds a block just where the user put it, and splices it into a fitting wire that runs beneath. */
export function dropBlock(type: string, place: Point): void {
  const { pipeline, ids } = withBlockAt(type, place)
  commitAdded({ pipeline: spliceIn(pipeline, ids[0], useCatalogue().declaration), ids })
}

/** Adds a block for which the user chose no place: near `place`, and clear of the others. */
export function addBlockNear(type: string, place: Point): void {
  const { pipeline, ids } = withBlockAt(type, place)
  commitAdded({ pipeline: movedClear(pipeline, ids[0]), ids })
}

/** Adds a block to the loose end of a wire, with the port that takes it at `place`. */
export function addBlockOnWire(type: string, place: Point, held: Held): void {
  const { declaration } = useCatalogue()
  const side = opposite(held.side)
  const port = portFor(declaration(type), side, useCanvas().rules.typeOf(held, held.side))!.name
  const { pipeline, ids } = addBlock(useDocument().pipeline, type, { x: 0, y: 0 })
  const [block] = ids
  const offset = portPoint(
    cardsOf(pipeline, declaration).find(({ id }) => id === block)!,
    side,
    port,
  )
  const placed = moveCards(pipeline, new Map([[block, { x: place.x - offset.x, y: place.y - offset.y }]]))
  commitAdded({
    pipeline: connect(movedClear(placed, block), wireBetween(held, { block, port }), declaration),
    ids,
  })
}
