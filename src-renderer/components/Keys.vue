<script setup lang="ts">
import { keyNames } from '../commands/shortcut'

defineProps<{ keys: string }>()
</script>

<template>
  <span class="keys">
    <kbd v-for="name in keyNames(keys)" :key="name">{{ name }}</kbd>
  </span>
</template>

<style scoped>
.keys {
  display: inline-flex;
  flex: none;
  gap: 2px;
}

kbd {
  min-width: 18px;
  padding: 0 4px;
  border: 1px solid var(--border);
  border-radius: 4px;
  color: var(--text-muted);
  font: 11px/16px var(--font);
  text-align: center;
}
</style>
