<script setup lang="ts">
import { Check, Copy } from '@lucide/vue'
import { refAutoReset } from '@vueuse/core'
import Button from './Button.vue'

const { text, label = 'Copy' } = defineProps<{ text: string; label?: string }>()
const copied = refAutoReset(false, 1500)

async function copy(): Promise<void> {
  await navigator.clipboard.writeText(text)
  copied.value = true
}
</script>

<template>
  <Button variant="ghost" small :icon="copied ? Check : Copy" :label="label" @click="copy" />
</template>
