<script setup lang="ts">
import { computed, ref } from 'vue'
import { runCommand } from '../../commands/registry'
import { families } from '../../components/blocks'
import Callout from '../../components/Callout.vue'
import CommandButton from '../../components/CommandButton.vue'
import FamilyIcon from '../../components/FamilyIcon.vue'
import PortShape from '../../components/PortShape.vue'
import { search } from '../../components/search'
import { useCanvas } from '../../stores/canvas'
import { useCatalogue } from '../../stores/catalogue'
import { describeBlock } from './block-list'

const [canvas, catalogue] = [useCanvas(), useCatalogue()]
const query = ref('')

const shelves = computed(() => {
  const { blocks } = catalogue.contents
  const all = query.value.trim()
    ? [{ title: 'Matches', blocks: search(blocks, query.value, describeBlock) }]
    : Object.entries(families).map(([family, { title }]) => ({
        title,
        blocks: blocks.filter((block) => block.family === family),
      }))
  return all.filter(({ blocks }) => blocks.length > 0)
})

function startDrag({ dataTransfer }: DragEvent, type: string): void {
  dataTransfer!.setData('application/x-whetstone-block', type)
  dataTransfer!.effectAllowed = 'copy'
  canvas.dragged = type
}
</script>

<template>
  <aside aria-label="Library">
    <div class="top">
      <input
        v-model="query"
        class="input"
        placeholder="Search blocks"
        aria-label="Search blocks"
        @keydown.enter.exact="shelves[0] && runCommand(`add:${shelves[0].blocks[0].type}`)"
        @keydown.esc="query = ''"
      />
    </div>
    <div class="shelves">
      <Callout
        v-for="fault in catalogue.contents.faults"
        :key="fault"
        tone="danger"
        class="small"
        role="alert"
        >{{ fault }}</Callout
      >
      <template v-for="{ title, blocks } in shelves" :key="title">
        <h2 class="eyebrow">{{ title }}</h2>
        <button
          v-for="block in blocks"
          :key="block.type"
          class="option"
          draggable="true"
          :data-tip="`${block.title}\n${block.help.summary}`"
          data-tip-side="right"
          @click="runCommand(`add:${block.type}`)"
          @dragstart="startDrag($event, block.type)"
          @dragend="canvas.dragged = undefined"
        >
          <FamilyIcon :family="block.family" :size="14" />
          <span class="grow truncate">{{ block.title }}</span>
          <PortShape v-if="block.outputs[0]" class="gives" :type="block.outputs[0].type" />
        </button>
      </template>
      <p v-if="!shelves.length" class="muted">No block matches.</p>
    </div>
    <footer><CommandButton id="own-blocks" small>Your own blocks…</CommandButton></footer>
  </aside>
</template>

<style scoped>
aside {
  display: flex;
  flex-direction: column;
}

.top {
  padding: 13px 10px 4px;
}

footer {
  padding: 4px;
  border-top: 1px solid var(--border);
}

.shelves {
  flex: 1;
  padding: 0 4px 8px;
  overflow: hidden auto;
}

h2,
p {
  padding: 10px 8px 2px;
}

.callout {
  margin: 8px 6px 0;
}

.option {
  min-height: 26px;
  padding-block: 2px;
  cursor: grab;

  &:not(:hover) .gives {
    display: none;
  }
}
</style>
