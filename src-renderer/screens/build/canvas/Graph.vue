<!-- Vue Flow draws copies of the document's cards and wires. Each gesture comes back as an edit. -->
<script setup lang="ts">
import { Background } from '@vue-flow/background'
import { SelectionMode, VueFlow, type Edge, type GraphNode, type Node } from '@vue-flow/core'
import '@vue-flow/core/dist/style.css'
import { computed, markRaw, nextTick, watch } from 'vue'
import type { Pipeline } from '#shared/pipeline/file'
import { moveCards, wireId } from '../../../editing/graph'
import { spliceIn, wireUnder } from '../../../editing/splice'
import { useCanvas } from '../../../stores/canvas'
import { useCatalogue } from '../../../stores/catalogue'
import { useDocument } from '../../../stores/document'
import BlockCard from './BlockCard.vue'
import HeldWire from './HeldWire.vue'
import { usePanning } from './panning'
import { useFlow, useView, ZOOM } from './view'
import { useWireDrag } from './wire-drag'
import WireLine from './WireLine.vue'

const [flow, view, canvas, document] = [useFlow(), useView(), useCanvas(), useDocument()]
const { declaration } = useCatalogue()
const isSpaceDown = usePanning()
useWireDrag()
const isFar = computed(() => flow.viewport.value.zoom < ZOOM.far)

const nodes = computed(() =>
  [...canvas.cards.values()].map((card): Node => ({
    id: card.id,
    type: 'card',
    position: { ...card.position },
    data: markRaw(card),
    ariaLabel: card.id,
  })),
)
const edges = computed(() =>
  [...canvas.wires].map(([id, { from, to }]): Edge => ({
    id,
    type: 'wire',
    source: from.block,
    sourceHandle: from.port,
    target: to.block,
    targetHandle: to.port,
  })),
)

const moved = (dragged: GraphNode[]): Pipeline =>
  moveCards(document.pipeline, new Map(dragged.map(({ id, position }) => [id, position])))

flow.onNodeDrag(({ nodes: dragged }) => {
  const wire = dragged.length === 1 ? wireUnder(moved(dragged), dragged[0].id, declaration) : undefined
  canvas.spliceWire = wire && wireId(wire)
})
flow.onNodeDragStop(({ nodes: dragged }) => {
  document.edit(canvas.spliceWire ? spliceIn(moved(dragged), dragged[0].id, declaration) : moved(dragged))
  canvas.spliceWire = undefined
})
flow.onSelectionDragStop(({ nodes: dragged }) => document.edit(moved(dragged)))
// The frame that Vue Flow leaves around a boxed selection would cover the cards' ports.
flow.onSelectionEnd(() => void nextTick(() => (flow.nodesSelectionActive.value = false)))

const idsOf = (elements: { id: string }[]): string[] => elements.map(({ id }) => id)
const sameIds = (a: readonly string[], b: readonly string[]): boolean =>
  a.length === b.length && a.every((id) => b.includes(id))

async function readSelection(changes: { type: string }[]): Promise<void> {
  if (!changes.some(({ type }) => type === 'select')) return
  await Promise.resolve()
  const selected = idsOf(flow.getSelectedNodes.value)
  if (!sameIds(selected, document.selection)) document.selection = selected
  canvas.selectedWires = idsOf(flow.getSelectedEdges.value)
}

/** Shows a selection that was made elsewhere, such as in the list of problems. */
function showSelection(): void {
  const { selection } = document
  if (sameIds(idsOf(flow.getSelectedNodes.value), selection)) return
  for (const node of flow.nodes.value) node.selected = selection.includes(node.id)
  for (const edge of flow.edges.value) edge.selected = false
  canvas.selectedWires = []
  if (selection.length > 0) view.reveal(selection.map((id) => canvas.cards.get(id)!))
}

const portNames = (): Map<string, string> =>
  new Map([...canvas.cards].map(([id, { inputs, outputs }]) => [id, JSON.stringify([inputs, outputs])]))

flow.onNodesChange(readSelection)
flow.onEdgesChange(readSelection)
flow.onInit(view.fit)
watch([() => document.selection, nodes], showSelection, { flush: 'post' })
watch(() => document.id, view.fit, { flush: 'post' })
watch(flow.dimensions, view.refit)
// Vue Flow measures ports again only when a card's size changes.
watch(
  portNames,
  (now, before) => {
    const changed = [...now.keys()].filter((id) => before.has(id) && before.get(id) !== now.get(id))
    if (changed.length > 0) flow.updateNodeInternals(changed)
  },
  { flush: 'post' },
)
</script>

<template>
  <VueFlow
    :id="flow.id"
    :class="{ grabbing: isSpaceDown, far: isFar }"
    :nodes="nodes"
    :edges="edges"
    :min-zoom="ZOOM.least"
    :max-zoom="ZOOM.most"
    :delete-key-code="null"
    :pan-activation-key-code="null"
    :multi-selection-key-code="['Shift', 'Control', 'Meta']"
    :selection-mode="SelectionMode.Partial"
    :zoom-on-double-click="false"
    :connect-on-click="false"
    :connection-radius="0"
    :node-drag-threshold="3"
    :edges-focusable="false"
    disable-keyboard-a11y
  >
    <Background :gap="20" :size="1.3" color="var(--border-strong)" />
    <template #node-card="{ data }"><BlockCard :card="data" /></template>
    <template #edge-wire="{ id, sourceNode, targetNode }">
      <WireLine :id="id" :source="sourceNode.position" :target="targetNode.position" />
    </template>
    <template #connection-line="{ targetX, targetY }">
      <HeldWire v-if="canvas.held" :held="canvas.held" :loose="{ x: targetX, y: targetY }" />
    </template>
  </VueFlow>
</template>

<style scoped>
/* Only while panning: left on, it would blur text after a zoom. */
.vue-flow :deep(.vue-flow__pane.dragging .vue-flow__transformationpane) {
  will-change: transform;
}

.grabbing :deep(*) {
  cursor: grab !important;
}

.vue-flow :deep(.vue-flow__node:focus-visible) {
  border-radius: 8px;
  outline: 2px dotted var(--accent);
  outline-offset: 4px;
}

.vue-flow :deep(.vue-flow__selection) {
  border: 1px solid var(--accent);
  background: color-mix(in srgb, var(--accent) 10%, transparent);
}
</style>
