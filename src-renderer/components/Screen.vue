<!-- The page of a screen: a title bar, then a body that scrolls. `flush` leaves the body's layout to its content. -->
<script setup lang="ts">
defineProps<{ title: string; subtitle?: string; flush?: boolean }>()
</script>

<template>
  <div class="screen">
    <header class="row">
      <h1>{{ title }}</h1>
      <span class="grow truncate muted">{{ subtitle }}</span>
      <slot name="actions" />
    </header>
    <div class="body" :class="{ flush }"><slot /></div>
  </div>
</template>

<style scoped>
.screen {
  display: flex;
  flex-direction: column;
  height: 100%;
}

header {
  flex: none;
  height: 48px;
  padding: 0 16px;
  border-bottom: 1px solid var(--border);

  h1 {
    margin-right: 4px;
  }
}

.body {
  flex: 1;
  min-height: 0;
  padding: 16px;
  overflow: auto;
  background: var(--surface-sunken);
}

.flush {
  padding: 0;
  background: none;
}
</style>
