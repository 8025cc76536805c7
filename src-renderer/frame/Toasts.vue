<script setup lang="ts">
import { X } from '@lucide/vue'
import { onEngineEvent } from '../bridge'
import Button from '../components/Button.vue'
import { toneIcons } from '../components/tone'
import { dismiss, toast as show, toasts, type Toast } from '../stores/toasts'

onEngineEvent((event) => event.type === 'notice' && show(event.message, { tone: 'danger' }))

async function act(toast: Toast): Promise<void> {
  dismiss(toast)
  await toast.action?.run()
}
</script>

<template>
  <section class="toasts" aria-label="Messages" aria-live="polite">
    <div v-for="toast in toasts" :key="toast.message" class="toast floating row">
      <component
        :is="toneIcons[toast.tone ?? 'accent']"
        :size="16"
        :style="{ color: `var(--${toast.tone ?? 'accent'})` }"
        aria-hidden="true"
      />
      <p class="grow">{{ toast.message }}</p>
      <Button v-if="toast.action" small @click="act(toast)">{{ toast.action.title }}</Button>
      <Button variant="ghost" small :icon="X" aria-label="Dismiss" @click="dismiss(toast)" />
    </div>
  </section>
</template>

<style scoped>
.toasts {
  position: fixed;
  right: 12px;
  bottom: 40px;
  z-index: 40;
  display: grid;
  justify-items: end;
  gap: 8px;
  pointer-events: none;
}

.toast {
  max-width: 440px;
  padding: 8px 8px 8px 12px;
  overflow-wrap: anywhere;
  pointer-events: auto;
}
</style>
