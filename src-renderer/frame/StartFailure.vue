<script setup lang="ts">
import { Unplug } from '@lucide/vue'
import Button from '../components/Button.vue'
import EmptyState from '../components/EmptyState.vue'

defineProps<{ message: string }>()
const reload = (): void => location.reload()
</script>

<template>
  <EmptyState :icon="Unplug" title="Whetstone cannot start" role="alert">
    {{ message }}
    <template #actions><Button @click="reload">Try again</Button></template>
  </EmptyState>
</template>
