<script setup lang="ts">
import { useTheme } from '../stores/theme'
import type { Mark, Style } from './figure'
import { swatchPaths } from './swatch'

defineProps<{ mark: Style & Pick<Mark, 'kind'> }>()
const theme = useTheme()
</script>

<template>
  <svg
    class="swatch"
    :width="mark.kind === 'dots' ? 12 : 20"
    height="12"
    viewBox="-10 -6 20 12"
    preserveAspectRatio="xMidYMid slice"
    aria-hidden="true"
  >
    <path v-for="(attributes, index) in swatchPaths(mark, theme.resolved)" :key="index" v-bind="attributes" />
  </svg>
</template>

<style scoped>
.swatch {
  flex: none;
}
</style>
