<!-- Follows the pointer, and keeps inside the window. -->
<script setup lang="ts">
import { computed } from 'vue'
import type { Point, Tip } from './figure'
import Swatch from './Swatch.vue'

const { at } = defineProps<{ tip: Tip; at: Point }>()

const place = computed(() => {
  const [x, y] = at
  return {
    ...(x < innerWidth - 360 ? { left: `${x + 14}px` } : { right: `${innerWidth - x + 14}px` }),
    ...(y < innerHeight - 220 ? { top: `${y + 14}px` } : { bottom: `${innerHeight - y + 14}px` }),
  }
})
</script>

<template>
  <Teleport to="body">
    <div class="tooltip floating small" role="tooltip" :style="place">
      <strong>{{ tip.title }}</strong>
      <div v-for="({ label, value, ink }, index) in tip.rows" :key="index" class="row">
        <Swatch v-if="ink" :mark="{ kind: 'dots', ink }" />
        <span class="grow truncate muted">{{ label }}</span>
        <span class="number">{{ value }}</span>
      </div>
      <p v-if="tip.note" class="muted">{{ tip.note }}</p>
    </div>
  </Teleport>
</template>

<style scoped>
.tooltip {
  position: fixed;
  max-width: 340px;
  padding: 8px 10px;
  overflow-wrap: anywhere;
  pointer-events: none;
}

.number {
  margin-left: 8px;
}

p {
  display: -webkit-box;
  margin-top: 4px;
  overflow: hidden;
  -webkit-box-orient: vertical;
  -webkit-line-clamp: 4;
}
</style>
