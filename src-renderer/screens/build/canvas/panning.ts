import { useEventListener } from '@vueuse/core'
import { ref, type Ref } from 'vue'
import { isTyping } from '../../../commands/registry'
import { useFlow } from './view'

const MIDDLE = { button: 1, bit: 4 }

/**
 * Space-drag and middle-drag pan from anywhere. Vue Flow's own panning stops over a card and while a
 * wire is in hand. Gives whether Space is down.
 */
export function usePanning(): Ref<boolean> {
  const flow = useFlow()
  const isSpaceDown = ref(false)
  const capture = { capture: true }
  let isPanning = false

  useEventListener('keydown', (event) => {
    if (event.key !== ' ' || isTyping(event.target) || !flow.vueFlowRef.value?.matches(':hover')) return
    event.preventDefault()
    isSpaceDown.value = true
  })
  useEventListener('keyup', (event) => event.key === ' ' && (isSpaceDown.value = false))
  useEventListener('blur', () => (isSpaceDown.value = isPanning = false))

  function press(event: MouseEvent): void {
    if (event.button !== MIDDLE.button && !(event.button === 0 && isSpaceDown.value)) return
    isPanning = true
    event.preventDefault()
    event.stopPropagation()
  }

  function move(event: MouseEvent): void {
    const isWireInHand = flow.connectionStartHandle.value !== null
    if (isPanning || (isWireInHand && isSpaceDown.value))
      flow.panBy({ x: event.movementX, y: event.movementY })
  }

  function release(event: MouseEvent): void {
    if (!isPanning) return
    isPanning = (event.buttons & MIDDLE.bit) !== 0
    if (event.button !== MIDDLE.button) return
    // Letting go of the middle button must neither drop the wire nor, on Linux, paste.
    event.stopPropagation()
    event.preventDefault()
  }

  useEventListener(flow.vueFlowRef, 'mousedown', press, capture)
  useEventListener(flow.vueFlowRef, 'click', (event) => isSpaceDown.value && event.stopPropagation(), capture)
  useEventListener('mousemove', move, capture)
  useEventListener('mouseup', release, capture)
  return isSpaceDown
}
