<script setup lang="ts">
import { PopoverContent, PopoverPortal, PopoverRoot, PopoverTrigger } from 'reka-ui'
import { nextTick, useTemplateRef } from 'vue'
import { commitTyping } from '../commands/registry'
import { redField } from './faults'

const { width = 320, align = 'start' } = defineProps<{
  label: string
  width?: number
  align?: 'start' | 'center' | 'end'
}>()
const open = defineModel<boolean>('open')
const content = useTemplateRef('content')

/** While a field is red only Escape closes it, or a click on Run would hide the fault and use the old value. */
async function toggle(isWanted: boolean): Promise<void> {
  if (!isWanted) await nextTick()
  if (isWanted || !content.value || !redField(content.value)) open.value = isWanted
}
</script>

<template>
  <PopoverRoot :open="open" @update:open="toggle">
    <PopoverTrigger as-child><slot name="trigger" /></PopoverTrigger>
    <PopoverPortal>
      <PopoverContent
        class="popover floating"
        :style="{ width: `${width}px` }"
        :aria-label="label"
        :aria-labelledby="undefined"
        :align="align"
        :side-offset="6"
        :collision-padding="8"
        @pointer-down-outside="commitTyping"
        @escape-key-down="open = false"
      >
        <div ref="content"><slot /></div>
      </PopoverContent>
    </PopoverPortal>
  </PopoverRoot>
</template>

<style>
.popover {
  max-height: var(--reka-popover-content-available-height);
  padding: 14px;
  overflow: auto;
}
</style>
