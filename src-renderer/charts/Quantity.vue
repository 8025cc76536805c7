<!-- A number to three digits. Its tooltip and a copy of it have them all. -->
<script setup lang="ts">
import { formatScientific } from '#shared/format'

const { value, format = formatScientific } = defineProps<{
  value: number | null
  format?: (value: number | null) => string
}>()

function copyInFull(event: ClipboardEvent): void {
  if (value === null || getSelection()?.toString().trim() !== format(value)) return
  event.clipboardData?.setData('text/plain', String(value))
  event.preventDefault()
}
</script>

<template>
  <span class="quantity number" :data-tip="value ?? undefined" @copy="copyInFull">{{ format(value) }}</span>
</template>

<style scoped>
.quantity {
  user-select: all;
}
</style>
