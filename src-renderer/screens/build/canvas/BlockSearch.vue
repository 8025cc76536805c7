<script setup lang="ts">
import { useEventListener } from '@vueuse/core'
import { FocusScope } from 'reka-ui'
import { computed, useTemplateRef } from 'vue'
import type { BlockDeclaration } from '#shared/blocks/declaration'
import { families, portPhrase } from '../../../components/blocks'
import FamilyIcon from '../../../components/FamilyIcon.vue'
import Picker from '../../../components/Picker.vue'
import { opposite, portFor } from '../../../editing/connections'
import { useCanvas, type BlockSearch } from '../../../stores/canvas'
import { useCatalogue } from '../../../stores/catalogue'
import { describeBlock, inFamilyOrder } from '../block-list'
import { addBlockNear, addBlockOnWire, dropBlock } from './placing'

const SIZE = { width: 340, height: 420, margin: 8 }

const { search } = defineProps<{ search: BlockSearch }>()
const [canvas, catalogue] = [useCanvas(), useCatalogue()]

const wireType = computed(() => search.held && canvas.rules.typeOf(search.held, search.held.side))
const blocks = computed(() =>
  inFamilyOrder(catalogue.contents.blocks).filter(
    (block) => !search.held || portFor(block, opposite(search.held.side), wireType.value),
  ),
)
const label = computed(() => {
  if (!wireType.value) return 'Add a block'
  return `Add a block that ${search.held!.side === 'outputs' ? 'takes' : 'gives'} ${portPhrase(wireType.value)}`
})
const style = computed(() => ({
  width: `${SIZE.width}px`,
  left: `${Math.min(search.pointer.x, innerWidth - SIZE.width - SIZE.margin)}px`,
  top: `${Math.min(search.pointer.y, innerHeight - SIZE.height - SIZE.margin)}px`,
}))

const close = (): void => void (canvas.search = null)

function pick({ type }: BlockDeclaration): void {
  close()
  if (search.held) addBlockOnWire(type, search.place, search.held)
  else if (search.isAimed) dropBlock(type, search.place)
  else addBlockNear(type, search.place)
}

const box = useTemplateRef('box')
// Not on a click: the release of a wire, which opens this, is followed by one.
useEventListener('pointerdown', ({ target }) => box.value?.contains(target as Node) || close(), {
  capture: true,
})
</script>

<template>
  <Teleport to="body">
    <div
      ref="box"
      class="search floating"
      role="dialog"
      :aria-label="label"
      :style="style"
      @keydown.esc="close"
    >
      <FocusScope trapped loop>
        <Picker :label="label" :items="blocks" :describe="describeBlock" @pick="pick">
          <template #default="{ item }">
            <FamilyIcon :family="item.family" />
            <span class="grow truncate">{{ item.title }}</span>
            <span class="small muted">{{ families[item.family].title }}</span>
          </template>
          <template #preview="{ item }">
            <p class="preview small muted">{{ item.help.summary }}</p>
          </template>
        </Picker>
      </FocusScope>
    </div>
  </Teleport>
</template>

<style scoped>
.search {
  --list-height: 280px;
  position: fixed;
}

.preview {
  min-height: 56px;
  padding: 10px 12px;
  border-top: 1px solid var(--border);
}
</style>
