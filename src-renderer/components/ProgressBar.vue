<script setup lang="ts">
/** A null fraction is work whose end is not known. */
defineProps<{ label: string; fraction: number | null }>()
</script>

<template>
  <div
    class="track"
    role="progressbar"
    :aria-label="label"
    :aria-valuenow="fraction === null ? undefined : Math.round(fraction * 100)"
  >
    <div :class="{ endless: fraction === null }" :style="{ width: `${(fraction ?? 1) * 100}%` }" />
  </div>
</template>

<style scoped>
.track {
  height: 4px;
  overflow: hidden;
  border-radius: 2px;
  background: var(--border);

  > div {
    height: 100%;
    background: var(--accent);
  }

  > .endless {
    background: repeating-linear-gradient(-45deg, var(--accent) 0 4px, transparent 4px 8px);
  }
}
</style>
