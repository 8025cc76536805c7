/** The canvas's viewport, for the parts of the Build screen that lie outside the canvas too. */
import { useVueFlow, type VueFlowStore } from '@vue-flow/core'
import { createSharedComposable, useEventListener } from '@vueuse/core'
import type { Card, Point } from '../../../editing/graph'
import { boundsOf } from '../../../editing/layout'
import { useCanvas } from '../../../stores/canvas'

export const ZOOM = { least: 0.02, far: 0.15, readable: 0.3, most: 2 }
const MARGIN = { side: 16, top: 52, bottom: 13 }
/** An empty canvas shows this much room to the left of the output. */
const EMPTY = { width: 1050, height: 460 }

export const useFlow = (): VueFlowStore => useVueFlow('pipeline')

export const pointerOf = ({ clientX, clientY }: MouseEvent): Point => ({ x: clientX, y: clientY })

export const useView = createSharedComposable(() => {
  const flow = useFlow()
  const canvas = useCanvas()
  let pointer: Point | undefined
  let fitted = ''

  useEventListener(flow.vueFlowRef, 'pointermove', (event) => (pointer = pointerOf(event)), { passive: true })
  useEventListener(flow.vueFlowRef, 'pointerleave', () => (pointer = undefined))

  /** Where the pointer is, if it is over the canvas. */
  function pointerPlace(): Point | undefined {
    return pointer && flow.screenToFlowCoordinate(pointer)
  }

  /** The pointer, or else the middle of the canvas, in the window's coordinates. */
  function focusPoint(): Point {
    const { left, top, width, height } = flow.vueFlowRef.value!.getBoundingClientRect()
    return pointer ?? { x: left + width / 2, y: top + height / 2 }
  }

  function fit(): void {
    const cards = [...canvas.cards.values()]
    const [{ position, width: own }] = cards
    const room = { ...EMPTY, x: position.x + own - EMPTY.width, y: position.y - EMPTY.height / 2 }
    const shown = cards.length === 1 ? room : boundsOf(cards)
    const width = flow.dimensions.value.width - 2 * MARGIN.side
    const height = flow.dimensions.value.height - MARGIN.top - MARGIN.bottom
    const zoom = Math.max(ZOOM.least, Math.min(1, width / shown.width, height / shown.height))
    const x = MARGIN.side + width / 2 - (shown.x + shown.width / 2) * zoom
    const y = MARGIN.top + height / 2 - (shown.y + shown.height / 2) * zoom
    void flow.setViewport({ x, y, zoom })
    fitted = JSON.stringify(flow.viewport.value)
  }

  const isAsFitted = (): boolean => fitted === '' || fitted === JSON.stringify(flow.viewport.value)

  /** Follows a change of the canvas's size, unless the user has moved the view. */
  function refit(): void {
    if (isAsFitted()) fit()
  }

  /** The least pan that would bring a card into view. */
  function panTo({ position, width, height }: Card): Point {
    const { x, y, zoom } = flow.viewport.value
    const along = (start: number, length: number, room: number): number =>
      start < 0 ? MARGIN.side - start : start + length > room ? room - MARGIN.side - start - length : 0
    return {
      x: along(position.x * zoom + x, width * zoom, flow.dimensions.value.width),
      y: along(position.y * zoom + y, height * zoom, flow.dimensions.value.height),
    }
  }

  /**
   * Makes one card readable, or brings several into view. A view of the whole pipeline stays one, if a new block has
   * pushed others out of it.
   */
  function reveal(cards: Card[]): void {
    const isOutside = (other: Card): boolean => Object.values(panTo(other)).some(Boolean)
    if (isAsFitted() ? [...canvas.cards.values()].some(isOutside) : cards.length > 1 && cards.some(isOutside))
      fit()
    if (cards.length !== 1) return
    const [card] = cards
    const { position, width, height } = card
    if (flow.viewport.value.zoom > ZOOM.readable) flow.panBy(panTo(card))
    else void flow.setCenter(position.x + width / 2, position.y + height / 2, { zoom: 0.8 })
  }

  return { pointerPlace, focusPoint, fit, refit, reveal }
})
