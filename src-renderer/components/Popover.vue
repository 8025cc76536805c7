<script setup lang="ts">
import { PopoverContent, PopoverPortal, PopoverRoot, PopoverTrigger } from 'reka-ui'
import { commitTyping } from '../commands/registry'

const { width = 320, align = 'start' } = defineProps<{
  label: string
  width?: number
  align?: 'start' | 'center' | 'end'
}>()
const open = defineModel<boolean>('open')
</script>

<template>
  <PopoverRoot v-model:open="open">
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
      >
        <slot />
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
