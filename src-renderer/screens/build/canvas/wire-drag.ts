/** Dragging a wire. Vue Flow follows the pointer and scrolls at the edges; what a drop means is decided here. */
import { fits } from '#shared/pipeline/port-types'
import { onKeyStroke } from '@vueuse/core'
import { connect, disconnect, opposite, wireBetween, type Held } from '../../../editing/connections'
import { wireId, type End, type Point } from '../../../editing/graph'
import { useCanvas } from '../../../stores/canvas'
import { useCatalogue } from '../../../stores/catalogue'
import { useDocument } from '../../../stores/document'
import { toast } from '../../../stores/toasts'
import { pointerOf, useFlow } from './view'

const CLICK_DISTANCE = 6

/** The port that a drop on `element` means: the one under the pointer, or else the card's best. */
function portAt(element: Element, held: Held): End | undefined {
  const canvas = useCanvas()
  const block = element.closest<HTMLElement>('[data-card]')?.dataset.card
  if (block === undefined) return undefined
  const side = opposite(held.side)
  const pointed = element.closest<HTMLElement>(`[data-side=${side}]`)?.dataset.port
  if (pointed !== undefined) return { block, port: pointed }
  const ends = canvas.cards.get(block)![side].map(({ name }) => ({ block, port: name }))
  const type = canvas.rules.typeOf(held, held.side)
  const fitting = ends.filter((end) => fits(canvas.rules.typeOf(end, side), type))
  const isFree = (to: End): boolean =>
    !canvas.wires.has(wireId({ to })) || wireId({ to }) === canvas.liftedWire
  return fitting.find(isFree) ?? fitting.at(0) ?? ends.at(0)
}

export function useWireDrag(): void {
  const [flow, canvas, document, { declaration }] = [useFlow(), useCanvas(), useDocument(), useCatalogue()]
  let start: Point

  function letGo(): void {
    canvas.held = null
    canvas.liftedWire = undefined
  }

  function drop(held: Held, pointer: Point): void {
    const element = window.document.elementFromPoint(pointer.x, pointer.y)
    if (!element || !flow.vueFlowRef.value!.contains(element)) return
    const lifted = canvas.wires.get(canvas.liftedWire ?? '')
    const pipeline = lifted ? disconnect(document.pipeline, lifted.to) : document.pipeline
    const end = portAt(element, held)
    if (end) {
      const wire = wireBetween(held, end)
      const refusal = canvas.rules.refusal(wire)
      if (refusal) toast(refusal, { tone: 'warning' })
      else if (wireId(wire) !== canvas.liftedWire) document.edit(connect(pipeline, wire, declaration))
    } else if (element.closest('[data-card]'))
      toast(`That block has no ${opposite(held.side)}.`, { tone: 'warning' })
    else if (lifted) document.edit(pipeline)
    else canvas.search = { pointer, place: flow.screenToFlowCoordinate(pointer), held }
  }

  flow.onConnectStart(({ event, nodeId, handleId, handleType }) => {
    const grabbed = { block: nodeId!, port: handleId! }
    // Pulling at a wired input lifts its wire off, still attached to its source.
    const lifted = handleType === 'target' ? canvas.wires.get(wireId({ to: grabbed })) : undefined
    canvas.liftedWire = lifted && wireId(lifted)
    canvas.held = {
      ...(lifted?.from ?? grabbed),
      side: lifted || handleType === 'source' ? 'outputs' : 'inputs',
    }
    start = pointerOf(event as MouseEvent)
  })
  flow.onConnectEnd((event) => {
    const pointer = pointerOf(event as MouseEvent)
    const hasMoved = Math.hypot(pointer.x - start.x, pointer.y - start.y) > CLICK_DISTANCE
    if (canvas.held && hasMoved) drop(canvas.held, pointer)
    letGo()
  })
  onKeyStroke('Escape', letGo)
}
