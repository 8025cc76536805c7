/** The canvas's viewport, for the parts of the Build screen that lie outside the canvas too. */
import { useVueFlow, type VueFlowStore } from '@vue-flow/core'
import { createSharedComposable, useEventListener } from '@vueuse/core'
import type { Card, Point } from '../../../editing/graph'
import { useCanvas } from '../../../stores/canvas'

export const ZOOM = { least: 0.02, most: 2 }
const READABLE_ZOOM = 0.3
const MARGIN = { side: 20, top: 56, bottom: 20 }
/** An empty canvas shows this much room to the left of the output. */
const ROOM = { width: 1050, height: 420 }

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
    const room = cards.length === 1 ? ROOM : { width: 0, height: 0 }
    const right = Math.max(...cards.map(({ position, width }) => position.x + width))
    const left = Math.min(right - room.width, ...cards.map(({ position }) => position.x))
    const bottom = Math.max(...cards.map(({ position, height }) => position.y + height)) + room.height / 2
    const top = Math.min(...cards.map(({ position }) => position.y)) - room.height / 2
    const width = flow.dimensions.value.width - 2 * MARGIN.side
    const height = flow.dimensions.value.height - MARGIN.top - MARGIN.bottom
    const zoom = Math.max(ZOOM.least, Math.min(1, width / (right - left), height / (bottom - top)))
    const x = MARGIN.side + (width - (left + right) * zoom) / 2
    const y = MARGIN.top + (height - (top + bottom) * zoom) / 2
    void flow.setViewport({ x, y, zoom })
    fitted = JSON.stringify(flow.viewport.value)
  }

  /** Follows a change of the canvas's size, unless the user has moved the view. */
  function refit(): void {
    if (fitted === '' || fitted === JSON.stringify(flow.viewport.value)) fit()
  }

  /** Brings a card into view if it is out of it, or too small to read. */
  function reveal({ position, width, height }: Card): void {
    const { x, y, zoom } = flow.viewport.value
    const [left, top] = [position.x * zoom + x, position.y * zoom + y]
    const view = flow.dimensions.value
    const isInView =
      left >= 0 && top >= 0 && left + width * zoom <= view.width && top + height * zoom <= view.height
    if (isInView && zoom > READABLE_ZOOM) return
    void flow.setCenter(position.x + width / 2, position.y + height / 2, {
      zoom: zoom > READABLE_ZOOM ? zoom : 0.8,
    })
  }

  return { pointerPlace, focusPoint, fit, refit, reveal }
})
