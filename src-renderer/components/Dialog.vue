<!-- `bare` hides the title bar and drops the padding, for a search box. -->
<script setup lang="ts">
import { X } from '@lucide/vue'
import { DialogContent, DialogOverlay, DialogPortal, DialogRoot, DialogTitle } from 'reka-ui'
import Button from './Button.vue'

const { width = 480 } = defineProps<{ title: string; width?: number; bare?: boolean }>()
const open = defineModel<boolean>('open')
</script>

<template>
  <DialogRoot v-model:open="open">
    <DialogPortal>
      <DialogOverlay class="dialog-scrim" />
      <DialogContent class="dialog floating" :style="{ width: `${width}px` }" :aria-describedby="undefined">
        <DialogTitle :class="bare ? 'visually-hidden' : 'dialog-title'">{{ title }}</DialogTitle>
        <slot v-if="bare" />
        <template v-else>
          <div class="dialog-body"><slot /></div>
          <div v-if="$slots.actions" class="dialog-actions row"><slot name="actions" /></div>
          <Button class="dialog-close" variant="ghost" :icon="X" aria-label="Close" @click="open = false" />
        </template>
      </DialogContent>
    </DialogPortal>
  </DialogRoot>
</template>

<style>
.dialog-scrim {
  position: fixed;
  inset: 0;
  z-index: 20;
  background: var(--scrim);
}

.dialog {
  position: fixed;
  top: 11vh;
  left: 50%;
  display: flex;
  flex-direction: column;
  max-width: calc(100vw - 48px);
  max-height: 80vh;
  translate: -50%;
}

.dialog-title {
  padding: 16px 48px 8px 20px;
  font-size: 15px;
}

.dialog-body {
  padding: 4px 20px 20px;
  overflow: auto;
}

.dialog-actions {
  justify-content: flex-end;
  padding: 12px 20px;
  border-top: 1px solid var(--border);
}

.dialog-close {
  position: absolute;
  top: 12px;
  right: 12px;
}
</style>
