<!-- One choice among a few, all in view. -->
<script setup lang="ts" generic="Value extends string | number">
import { RadioGroupItem, RadioGroupRoot } from 'reka-ui'

defineProps<{ label: string; options: readonly { value: Value; label: string }[] }>()
const value = defineModel<Value>()
</script>

<template>
  <RadioGroupRoot v-model="value" class="segmented" orientation="horizontal" :aria-label="label">
    <RadioGroupItem v-for="option in options" :key="option.value" :value="option.value">
      {{ option.label }}
    </RadioGroupItem>
  </RadioGroupRoot>
</template>

<style scoped>
.segmented {
  display: inline-flex;
  flex: none;
  height: var(--control);
  padding: 2px;
  border-radius: var(--radius);
  background: var(--hover);
}

.segmented :deep(button) {
  flex: auto;
  padding: 0 10px;
  border-radius: 4px;
  color: var(--text-muted);
  font-weight: 500;
  text-align: center;
  white-space: nowrap;
}

.segmented :deep(button[aria-checked='true']) {
  background: var(--surface-raised);
  box-shadow: 0 0 0 1px var(--border-strong);
  color: var(--text);
}
</style>
