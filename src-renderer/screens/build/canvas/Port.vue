<script setup lang="ts">
import { Handle, Position } from '@vue-flow/core'
import { computed } from 'vue'
import { portTypes } from '../../../components/blocks'
import PortShape from '../../../components/PortShape.vue'
import { wireBetween } from '../../../editing/connections'
import { wireId, type Port, type Side } from '../../../editing/graph'
import { useCanvas } from '../../../stores/canvas'

const props = defineProps<{ block: string; port: Port; side: Side; title?: string }>()
const canvas = useCanvas()

const end = computed(() => ({ block: props.block, port: props.port.name }))
const isEmpty = computed(() => props.side === 'inputs' && !canvas.wires.has(wireId({ to: end.value })))
const fit = computed(() => {
  const { held } = canvas
  if (!held) return undefined
  if (held.side === props.side)
    return held.block === props.block && held.port === props.port.name ? undefined : 'dim'
  return canvas.rules.refusal(wireBetween(held, end.value)) ? 'dim' : 'fits'
})
const tip = computed(() => {
  const { type, optional } = props.port
  return `${type ? portTypes[type].title : 'unknown type'}${type && optional ? ', optional' : ''}`
})
</script>

<template>
  <div class="port" :class="[side, fit]" :data-side="side" :data-port="port.name">
    <Handle
      :id="port.name"
      :type="side === 'inputs' ? 'target' : 'source'"
      :position="side === 'inputs' ? Position.Left : Position.Right"
      :data-tip="tip"
    >
      <PortShape :type="port.type" :hollow="isEmpty" />
    </Handle>
    <strong v-if="title" class="title">{{ title }}</strong>
    <span v-else class="truncate" :class="{ optional: port.optional && isEmpty }">{{ port.name }}</span>
  </div>
</template>

<style scoped>
.port {
  position: relative;
  display: flex;
  align-items: center;
  height: var(--row);
  padding: 0 2px 0 13px;
  color: var(--text-muted);
  font-size: 13px;
}

.outputs {
  justify-content: end;
  padding: 0 13px 0 2px;
}

.title {
  color: var(--text);
}

.optional {
  padding-right: 2px;
  font-style: italic;
}

.vue-flow__handle {
  width: 12px;
  height: 12px;

  svg {
    display: block;
    pointer-events: none;
  }

  /* A larger target than the shape, which leaves a short wire some length to be clicked on. */
  &::after {
    position: absolute;
    inset: -4px -12px -4px -3px;
    content: '';
  }

  .outputs > &::after {
    inset: -4px -3px -4px -12px;
  }

  &:hover svg {
    scale: 1.3;
  }
}

.dim {
  opacity: 0.25;
}

.fits {
  color: var(--text);

  svg {
    scale: 1.3;
  }

  &:hover svg {
    scale: 1.6;
  }
}
</style>
