<!-- An input's wire as a list of the outputs that fit, which is how the keyboard wires a pipeline. -->
<script setup lang="ts">
import { computed, useId } from 'vue'
import PortShape from '../../../components/PortShape.vue'
import Select from '../../../components/Select.vue'
import { connect, disconnect } from '../../../editing/connections'
import { wireId, type End, type Port } from '../../../editing/graph'
import { useCanvas } from '../../../stores/canvas'
import { useCatalogue } from '../../../stores/catalogue'
import { useDocument } from '../../../stores/document'

/** The value of a wire whose source is missing. */
const BROKEN = '?'

const { block, port } = defineProps<{ block: string; port: Port }>()
const [canvas, document, { declaration }] = [useCanvas(), useDocument(), useCatalogue()]
const id = useId()

const keyOf = (end: End): string => wireId({ to: end })
const to = computed(() => ({ block, port: port.name }))
const written = computed(() => document.blocks.get(block)?.inputs[port.name])
const current = computed(() => {
  const wire = canvas.wires.get(keyOf(to.value))
  return wire ? keyOf(wire.from) : written.value === undefined ? '' : BROKEN
})
const sources = computed(() =>
  [...canvas.cards.values()]
    .flatMap((card) => card.outputs.map(({ name }) => ({ block: card.id, port: name })))
    .filter((from) => keyOf(from) === current.value || !canvas.rules.refusal({ from, to: to.value })),
)
const options = computed(() => {
  const listed = sources.value.map((from) => {
    const hasSeveral = sources.value.some((other) => other !== from && other.block === from.block)
    return { value: keyOf(from), label: document.titleOf(from.block) + (hasSeveral ? `: ${from.port}` : '') }
  })
  const broken = current.value === BROKEN ? [{ value: BROKEN, label: `${written.value} (missing)` }] : []
  return [{ value: '', label: port.optional ? 'None' : 'Not wired' }, ...broken, ...listed]
})

function choose(key: string | undefined): void {
  const from = sources.value.find((end) => keyOf(end) === key)
  document.edit(
    from
      ? connect(document.pipeline, { from, to: to.value }, declaration)
      : disconnect(document.pipeline, to.value),
  )
}
</script>

<template>
  <div class="row" :data-field="`input:${port.name}`">
    <PortShape :type="port.type" :hollow="!current" />
    <label :for="id" class="grow truncate" :data-tip="port.name">{{ port.name }}</label>
    <Select :id="id" :model-value="current" :options="options" @update:model-value="choose" />
  </div>
</template>

<style scoped>
.row {
  gap: 6px;
}

select {
  width: 68%;
  font-size: 12px;
}
</style>
