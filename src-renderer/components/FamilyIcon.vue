<script setup lang="ts">
import { CircleHelp } from '@lucide/vue'
import type { Family } from '#shared/blocks/declaration'
import { families, familyColour } from './blocks'

const { size = 15 } = defineProps<{ family?: Family; size?: number }>()
</script>

<template>
  <component
    :is="family ? families[family].icon : CircleHelp"
    :size="size"
    :style="{ color: familyColour(family) }"
    aria-hidden="true"
  />
</template>
