<script setup lang="ts">
import { computed } from 'vue'
import { useFocus } from '../stores/focus'

const { depth } = defineProps<{ depth: number }>()
const focus = useFocus()
const layer = computed({ get: () => focus.layerWithin(depth), set: (to) => (focus.layer = to) })
</script>

<template>
  <label class="row">
    <span class="muted">Layer</span>
    <input v-model.number="layer" type="range" aria-label="Layer" min="1" :max="depth" />
    <span class="number" aria-hidden="true">{{ layer }}</span>
  </label>
</template>

<style scoped>
input {
  width: 104px;
}

.number {
  width: 3ch;
}
</style>
