<script setup lang="ts">
defineProps<{ title?: string }>()
</script>

<template>
  <div class="section stack">
    <h3 v-if="title" class="eyebrow">{{ title }}</h3>
    <slot />
  </div>
</template>

<style scoped>
.section {
  padding: 14px;

  & + & {
    border-top: 1px solid var(--border);
  }
}

h3 {
  margin-bottom: -2px;
}
</style>
