<script setup lang="ts">
import type { Component } from 'vue'

defineProps<{ icon?: Component; title: string }>()
</script>

<template>
  <div class="empty">
    <span v-if="icon" class="mark"><component :is="icon" :size="18" aria-hidden="true" /></span>
    <strong>{{ title }}</strong>
    <p v-if="$slots.default" class="muted"><slot /></p>
    <div v-if="$slots.actions" class="row actions"><slot name="actions" /></div>
  </div>
</template>

<style scoped>
.empty {
  display: flex;
  flex-direction: column;
  align-items: center;
  justify-content: safe center;
  gap: 4px;
  height: 100%;
  padding: 16px;
  text-align: center;
}

.mark {
  display: grid;
  flex: none;
  place-items: center;
  width: 36px;
  height: 36px;
  margin-bottom: 6px;
  border-radius: var(--radius-large);
  background: var(--hover);
  color: var(--text-muted);
}

p {
  max-width: 400px;
  text-wrap: balance;
}

.actions {
  margin-top: 10px;
}
</style>
