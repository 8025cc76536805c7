<!-- The border between two panes of a flex row or column. It sets the size of the pane on the given side. -->
<script setup lang="ts">
import { clamp } from '@vueuse/core'
import { computed } from 'vue'

const props = defineProps<{ label: string; pane: 'left' | 'right' | 'below'; min: number; max: number }>()
const size = defineModel<number>({ required: true })
const isUpright = computed(() => props.pane !== 'below')
let grabbed: number | undefined

const sign = (): number => (props.pane === 'left' ? 1 : -1)
const along = (event: PointerEvent): number => sign() * (isUpright.value ? event.clientX : event.clientY)

function resize(to: number): void {
  size.value = Math.round(clamp(to, props.min, props.max))
}

function grab(event: PointerEvent): void {
  const handle = event.currentTarget as HTMLElement
  const pane = props.pane === 'left' ? handle.previousElementSibling! : handle.nextElementSibling!
  handle.setPointerCapture(event.pointerId)
  // A small window may have squeezed the pane below its remembered size.
  grabbed = (isUpright.value ? pane.clientWidth : pane.clientHeight) - along(event)
}
</script>

<template>
  <div
    class="resizer"
    role="separator"
    tabindex="0"
    :aria-label="label"
    :aria-orientation="isUpright ? 'vertical' : 'horizontal'"
    :aria-valuenow="size"
    :aria-valuemin="min"
    :aria-valuemax="max"
    @pointerdown.prevent="grab"
    @pointermove="grabbed !== undefined && resize(grabbed + along($event))"
    @lostpointercapture="grabbed = undefined"
    @keydown.left.up.prevent="resize(size - 16 * sign())"
    @keydown.right.down.prevent="resize(size + 16 * sign())"
  />
</template>

<style scoped>
.resizer {
  position: relative;
  z-index: 6;
  flex: 0 0 1px;
  background: var(--border);
  cursor: row-resize;
  touch-action: none;

  &[aria-orientation='vertical'] {
    cursor: col-resize;
  }

  &::after {
    position: absolute;
    inset: -3px;
    content: '';
  }

  &:hover {
    background: var(--accent);
  }
}
</style>
