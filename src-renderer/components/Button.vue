<script setup lang="ts">
import { computed, type Component } from 'vue'

const props = defineProps<{
  variant?: 'primary' | 'ghost' | 'danger'
  small?: boolean
  icon?: Component
  /** Names a button that shows only its icon, and is its tooltip. */
  label?: string
  /** A shortcut to show in the tooltip, such as `Mod+S`. */
  keys?: string
  /** Why it cannot be used now. It stays focusable, so that the reason can be read. */
  blocked?: string | null
  type?: 'submit'
  /** Each click counts, however quick. Otherwise a double click is one. */
  repeats?: boolean
}>()
const emit = defineEmits<{ click: [event: MouseEvent] }>()
const tip = computed(() => props.blocked || props.label)

function click(event: MouseEvent): void {
  if (props.blocked || (event.detail > 1 && !props.repeats)) event.preventDefault()
  else emit('click', event)
}
</script>

<template>
  <button
    :type="type ?? 'button'"
    class="button"
    :class="[variant, { small, square: !$slots.default }]"
    :aria-label="$slots.default ? undefined : label"
    :aria-disabled="blocked ? true : undefined"
    :aria-description="blocked || undefined"
    :data-tip="tip"
    :data-keys="blocked ? undefined : keys"
    @click="click"
  >
    <component :is="icon" v-if="icon" :size="small ? 14 : 16" aria-hidden="true" />
    <slot />
  </button>
</template>

<style scoped>
.button {
  display: inline-flex;
  flex: none;
  align-items: center;
  justify-content: center;
  gap: 6px;
  height: var(--control);
  padding: 0 10px;
  border: 1px solid var(--border-strong);
  border-radius: var(--radius);
  background: var(--surface-raised);
  font-weight: 500;
  white-space: nowrap;
  transition: background-color var(--quick);

  &:hover {
    background-image: linear-gradient(var(--hover), var(--hover));
  }

  &:is(:disabled, [aria-disabled='true']) {
    background-image: none;
    opacity: 0.45;
    cursor: default;
  }
}

.small {
  --control: 24px;
  padding: 0 8px;
}

.square {
  width: var(--control);
  padding: 0;
}

.primary {
  border-color: transparent;
  outline-offset: 2px;
  background: var(--accent);
  color: var(--on-accent);
}

.ghost {
  border-color: transparent;
  background: none;
  color: var(--text-muted);

  &:hover {
    color: var(--text);
  }
}

.danger {
  color: var(--danger);
}

.button[aria-pressed='true'] {
  background-color: var(--accent-soft);
  color: var(--accent);
}
</style>
