<script setup lang="ts">
import type { Component } from 'vue'
import type { Tone } from './tone'

defineProps<{ tone?: Tone; icon?: Component }>()
</script>

<template>
  <span class="badge number" :style="tone && { color: `var(--${tone})`, background: `var(--${tone}-soft)` }">
    <component :is="icon" v-if="icon" :size="12" aria-hidden="true" />
    <slot />
  </span>
</template>

<style scoped>
.badge {
  display: inline-flex;
  flex: none;
  align-items: center;
  gap: 4px;
  height: 18px;
  padding: 0 6px;
  border-radius: 9px;
  background: var(--hover);
  color: var(--text-muted);
  font-size: 11px;
  font-weight: 500;
}
</style>
