<script setup lang="ts">
import type { Finding } from '#shared/meter/call-groups'
import { toneIcons } from '../../../components/tone'
import { findingTones } from './findings'

defineProps<{ findings: Finding[] }>()
defineEmits<{ visit: [file: string, line: number] }>()
</script>

<template>
  <ul v-if="findings.length > 0" class="stack small" aria-label="Findings">
    <li v-for="({ level, file, line, message, remedy }, index) in findings" :key="index">
      <component
        :is="toneIcons[findingTones[level]]"
        :size="14"
        :style="{ color: `var(--${findingTones[level]})` }"
        role="img"
        :aria-label="level"
      />
      <p class="grow">
        <button v-if="file && line" class="link" @click="$emit('visit', file, line)">
          {{ file }}:{{ line }}
        </button>
        <code v-else-if="file">{{ file }}</code>
        {{ message }} <span class="muted">{{ remedy }}</span>
      </p>
    </li>
  </ul>
</template>

<style scoped>
li {
  display: flex;
  gap: 6px;
  overflow-wrap: anywhere;

  > svg {
    margin-top: 2px;
  }
}
</style>
