<script setup lang="ts">
import type { Action } from '../commands/registry'
import Keys from './Keys.vue'

defineProps<{ action: Action }>()
</script>

<template>
  <component :is="action.icon" v-if="action.icon" :size="15" class="muted" aria-hidden="true" />
  <span class="grow truncate">{{ action.title }}</span>
  <slot />
  <Keys v-if="action.keys" :keys="action.keys" />
</template>
