<script setup lang="ts">
import { MousePointerClick } from '@lucide/vue'
import {
  ContextMenuContent,
  ContextMenuItem,
  ContextMenuPortal,
  ContextMenuRoot,
  ContextMenuTrigger,
} from 'reka-ui'
import { computed } from 'vue'
import { commandsNamed, runCommand } from '../../../commands/registry'
import ActionLabel from '../../../components/ActionLabel.vue'
import Button from '../../../components/Button.vue'
import CommandButton from '../../../components/CommandButton.vue'
import EmptyState from '../../../components/EmptyState.vue'
import { moveCards, wireId, type Point } from '../../../editing/graph'
import { wireUnder } from '../../../editing/splice'
import { useCanvas } from '../../../stores/canvas'
import { useCatalogue } from '../../../stores/catalogue'
import { useDocument } from '../../../stores/document'
import BlockSearch from './BlockSearch.vue'
import Graph from './Graph.vue'
import { dropBlock, withBlockAt } from './placing'
import { pointerOf, useFlow } from './view'

const NUDGES: Record<string, Point> = {
  ArrowLeft: { x: -10, y: 0 },
  ArrowRight: { x: 10, y: 0 },
  ArrowUp: { x: 0, y: -10 },
  ArrowDown: { x: 0, y: 10 },
}

const [flow, canvas, document, { declaration }] = [useFlow(), useCanvas(), useDocument(), useCatalogue()]

const menu = computed(() => {
  if (document.selection.length > 0)
    return commandsNamed('copy', 'cut', 'duplicate', 'bypass', 'submit', 'delete')
  return canvas.selectedWires.length > 0
    ? commandsNamed('delete')
    : commandsNamed('add-block', 'paste', 'select-all', 'tidy', 'fit-view')
})

const placeOf = (event: MouseEvent): Point => flow.screenToFlowCoordinate(pointerOf(event))
const cardOf = ({ target }: Event): string | undefined =>
  (target as Element).closest<HTMLElement>('.vue-flow__node')?.dataset.id

function searchHere(event: MouseEvent): void {
  if (!cardOf(event)) canvas.search = { pointer: pointerOf(event), place: placeOf(event), isAimed: true }
}

function selectForMenu(event: MouseEvent): void {
  const card = cardOf(event)
  const wire = (event.target as Element).closest<SVGElement>('[data-wire]')?.dataset.wire
  if (card && document.selection.includes(card)) return
  flow.removeSelectedElements()
  if (card) flow.addSelectedNodes([flow.findNode(card)!])
  if (wire) flow.addSelectedEdges([flow.findEdge(wire)!])
}

function dragOver(event: DragEvent): void {
  if (!canvas.dragged) return
  event.preventDefault()
  const { pipeline, ids } = withBlockAt(canvas.dragged, placeOf(event))
  const wire = wireUnder(pipeline, ids[0], declaration)
  canvas.spliceWire = wire && wireId(wire)
}

function drop(event: DragEvent): void {
  canvas.spliceWire = undefined
  if (canvas.dragged) dropBlock(canvas.dragged, placeOf(event))
}

function press(event: KeyboardEvent): void {
  const [card, nudge] = [cardOf(event), NUDGES[event.key]]
  if (card && event.key === 'Enter' && !event.ctrlKey && !event.metaKey) {
    document.selection = event.shiftKey ? [...new Set([...document.selection, card])] : [card]
  }
  if (event.key === 'Escape') flow.removeSelectedElements()
  if (!nudge) return
  const positions = document.selection.map((id): [string, Point] => {
    const { x, y } = canvas.cards.get(id)!.position
    return [id, { x: x + nudge.x, y: y + nudge.y }]
  })
  document.edit(moveCards(document.pipeline, new Map(positions)), `nudge ${document.selection}`)
}

/** Vue Flow swallows the press, so the focus would stay in whatever field had it. */
function takeFocus({ currentTarget }: PointerEvent): void {
  ;(currentTarget as HTMLElement).focus({ preventScroll: true })
  getSelection()?.removeAllRanges()
}
</script>

<template>
  <section class="canvas" aria-label="Canvas">
    <div class="tools floating" role="toolbar" aria-label="Canvas tools">
      <CommandButton id="presets">Presets</CommandButton>
      <CommandButton id="add-block">Add block</CommandButton>
      <hr />
      <CommandButton id="undo" />
      <CommandButton id="redo" />
      <hr />
      <CommandButton id="tidy" />
      <CommandButton id="fit-view" />
      <CommandButton id="zoom-out" class="spare" /> <CommandButton id="zoom-in" class="spare" />
    </div>
    <div class="tools floating panes" role="toolbar" aria-label="Panes">
      <CommandButton id="toggle-library" />
      <CommandButton id="toggle-dock" />
    </div>
    <ContextMenuRoot :modal="false">
      <ContextMenuTrigger as-child>
        <div
          class="surface"
          tabindex="-1"
          @pointerdown.capture="takeFocus"
          @dblclick="searchHere"
          @contextmenu.capture="selectForMenu"
          @dragover="dragOver"
          @dragleave="canvas.spliceWire = undefined"
          @drop.prevent="drop"
          @keydown="press"
        >
          <Graph />
        </div>
      </ContextMenuTrigger>
      <ContextMenuPortal>
        <ContextMenuContent
          class="menu floating"
          @close-auto-focus="canvas.search && $event.preventDefault()"
        >
          <ContextMenuItem
            v-for="command in menu"
            :key="command.id"
            class="option"
            :disabled="Boolean(command.blocked)"
            @select="runCommand(command)"
          >
            <ActionLabel :action="command" />
          </ContextMenuItem>
        </ContextMenuContent>
      </ContextMenuPortal>
    </ContextMenuRoot>
    <EmptyState
      v-if="document.pipeline.blocks.length === 0"
      class="invitation"
      :icon="MousePointerClick"
      title="Double-click to add a block"
    >
      Or drag one from the library. Wire an estimate to the output, and the meter shows its cost.
      <template #actions><Button @click="runCommand('presets')">Start from a preset</Button></template>
    </EmptyState>
    <BlockSearch v-if="canvas.search" :search="canvas.search" />
  </section>
</template>

<style scoped>
.canvas {
  position: relative;
  container-type: inline-size;
  background: var(--surface-sunken);
}

.surface {
  position: absolute;
  inset: 0;
  outline: none;
  /* A layer of its own, so that a change elsewhere never repaints the cards. */
  contain: strict;
  will-change: transform;
}

.tools {
  position: absolute;
  top: 10px;
  left: 10px;
  z-index: 5;
  display: flex;
  padding: 2px;
  border-radius: 8px;
  box-shadow: var(--shadow-card);
}

.panes {
  right: 10px;
  left: auto;
}

@container (width < 520px) {
  .tools > .spare {
    display: none;
  }
}

hr {
  margin: 6px 3px;
  border: 0;
  border-left: 1px solid var(--border);
}

.invitation {
  position: relative;
  max-width: 340px;
  margin: auto;
  pointer-events: none;

  button {
    pointer-events: auto;
  }
}
</style>
