<script setup lang="ts">
import type { PortType } from '#shared/blocks/declaration'
import { portColour, portTypes } from './blocks'

defineProps<{ type?: PortType; hollow?: boolean }>()
</script>

<template>
  <svg viewBox="0 0 12 12" width="12" height="12" aria-hidden="true" :style="{ color: portColour(type) }">
    <path
      :d="portTypes[type ?? 'estimate'].outline"
      :fill="hollow ? 'var(--surface-raised)' : 'currentColor'"
      :stroke-dasharray="type ? undefined : 2"
      stroke="currentColor"
      stroke-width="1.5"
      stroke-linejoin="round"
    />
  </svg>
</template>
