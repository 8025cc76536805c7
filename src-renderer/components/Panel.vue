<!-- A card. `flush` drops the padding, for a table or a chart. -->
<script setup lang="ts">
defineProps<{ title?: string; subtitle?: string; flush?: boolean }>()
</script>

<template>
  <section class="panel" :aria-label="title">
    <header v-if="title" class="row">
      <h2>{{ title }}</h2>
      <span class="grow truncate small muted">{{ subtitle }}</span>
      <slot name="actions" />
    </header>
    <div class="body" :class="{ flush }"><slot /></div>
  </section>
</template>

<style scoped>
.panel {
  display: flex;
  flex-direction: column;
  min-width: 0;
  min-height: 0;
  overflow: hidden;
  border: 1px solid var(--border);
  border-radius: var(--radius-large);
  background: var(--surface);
}

header {
  flex: none;
  height: 41px;
  padding: 0 8px 0 14px;
  border-bottom: 1px solid var(--border);
  white-space: nowrap;
}

.body {
  flex: auto;
  min-height: 0;
  padding: 14px;
  overflow: auto;
}

.flush {
  padding: 0;
}
</style>
