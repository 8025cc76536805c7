<script setup lang="ts">
import { toneIcons, type Tone } from './tone'

const { tone = 'accent' } = defineProps<{ tone?: Tone }>()
</script>

<template>
  <div class="callout" :style="{ background: `var(--${tone}-soft)` }">
    <component :is="toneIcons[tone]" :size="16" :style="{ color: `var(--${tone})` }" aria-hidden="true" />
    <div class="grow"><slot /></div>
    <slot name="actions" />
  </div>
</template>

<style scoped>
.callout {
  display: flex;
  align-items: flex-start;
  gap: 8px;
  padding: 8px 10px;
  border-radius: var(--radius);
  overflow-wrap: anywhere;

  > svg {
    margin-top: 1px;
  }
}
</style>
