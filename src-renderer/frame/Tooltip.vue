<!-- The one tooltip. Any element gets it with `data-tip`, and may add `data-keys` and `data-tip-side`. Truncated text gets it unasked. -->
<script setup lang="ts">
import { flip, offset, shift, useFloating, type Side } from '@floating-ui/vue'
import { useEventListener, useMutationObserver } from '@vueuse/core'
import { shallowRef, triggerRef, useTemplateRef } from 'vue'
import Keys from '../components/Keys.vue'

const DELAY_MS = 400

const anchor = shallowRef<HTMLElement | null>(null)
const { floatingStyles } = useFloating(anchor, useTemplateRef<HTMLElement>('tip'), {
  strategy: 'fixed',
  placement: () => (anchor.value?.dataset.tipSide as Side | undefined) ?? 'bottom',
  middleware: [offset(6), flip(), shift({ padding: 6 })],
})
let timer: number | undefined

function hide(): void {
  clearTimeout(timer)
  anchor.value = null
}

function cutShort(element: HTMLElement): HTMLElement | null {
  return element.matches('.truncate') && element.scrollWidth > element.clientWidth ? element : null
}

function aim({ target }: Event): void {
  const element =
    (target as Element).closest<HTMLElement>('[data-tip]:not([data-tip=""])') ??
    cutShort(target as HTMLElement)
  if (element && element === anchor.value) return
  const delay = anchor.value ? 0 : DELAY_MS
  hide()
  if (element) timer = window.setTimeout(() => (anchor.value = element.isConnected ? element : null), delay)
}

useEventListener('pointerover', aim)
useEventListener('focusin', (event) => (event.target as Element).matches(':focus-visible') && aim(event))
useEventListener(['pointerdown', 'keydown', 'wheel', 'blur'], hide, { capture: true, passive: true })
useEventListener(document, 'pointerleave', hide)
useMutationObserver(anchor, () => (anchor.value?.dataset.tip ? triggerRef(anchor) : hide()), {
  attributeFilter: ['data-tip'],
})
</script>

<template>
  <div v-if="anchor" ref="tip" class="tip floating row small" role="tooltip" :style="floatingStyles">
    {{ anchor.dataset.tip ?? anchor.textContent?.trim() }}
    <Keys v-if="anchor.dataset.keys" :keys="anchor.dataset.keys" />
  </div>
</template>

<style scoped>
.tip {
  z-index: 50;
  max-width: 320px;
  padding: 4px 8px;
  border-radius: var(--radius);
  white-space: pre-line;
  overflow-wrap: anywhere;
  pointer-events: none;
}
</style>
