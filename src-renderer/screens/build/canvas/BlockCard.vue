<script setup lang="ts">
import { computed } from 'vue'
import { formatNumber, formatPercent } from '#shared/format'
import { families, familyColour } from '../../../components/blocks'
import FamilyIcon from '../../../components/FamilyIcon.vue'
import { toneIcons } from '../../../components/tone'
import { CARD, OUTPUT, type Card } from '../../../editing/graph'
import { useCanvas } from '../../../stores/canvas'
import { useCatalogue } from '../../../stores/catalogue'
import { useConditions } from '../../../stores/conditions'
import { useDocument } from '../../../stores/document'
import { toneOf } from '../problems'
import Port from './Port.vue'

const { card } = defineProps<{ card: Card }>()
const [canvas, catalogue, conditions, document] = [
  useCanvas(),
  useCatalogue(),
  useConditions(),
  useDocument(),
]

// Each of these keeps its value through edits elsewhere, so that the card is not drawn again.
const block = computed(() => document.blocks.get(card.id))
const declaration = computed(() => block.value && catalogue.declaration(block.value.type))
// An empty canvas has done nothing wrong yet.
const problems = computed(() => (canvas.cards.size > 1 ? canvas.problems.get(card.id) : undefined))
const isLit = computed(() => document.hovered === card.id)
const isUnused = computed(() => block.value !== undefined && canvas.used?.has(card.id) === false)
const share = computed(() => {
  const charge = canvas.charges.get(card.id)
  return charge && formatPercent(charge.effectiveCompute / conditions.round.flopBudget)
})

const tone = computed(() => toneOf(...(problems.value ?? [])))
const problemText = computed(() => problems.value?.map(({ message }) => message).join('\n'))
const setting = computed(() => {
  if (!declaration.value) return 'Unknown block'
  const { parameters, family } = declaration.value
  const key = parameters.find(({ sizesBill }) => sizesBill) ?? parameters.at(0)
  if (!key)
    return family === 'network'
      ? `${conditions.round.width}×${conditions.round.depth}`
      : families[family].title
  const value = block.value!.parameters[key.name] ?? key.default
  if (typeof value === 'boolean') return `${key.title} ${value ? 'on' : 'off'}`
  return key.kind === 'text'
    ? value
    : `${key.title} ${typeof value === 'number' ? formatNumber(value) : value}`
})
</script>

<template>
  <div
    class="card"
    :class="[problems && tone, { lit: isLit, idle: block?.bypass || isUnused, terminal: card.id === OUTPUT }]"
    :data-card="card.id"
    :style="{
      width: `${card.width}px`,
      height: `${card.height}px`,
      '--row': `${block ? CARD.row : card.height}px`,
      '--family': familyColour(declaration?.family),
    }"
    @pointerenter="document.hovered = block ? card.id : null"
    @pointerleave="document.hovered = null"
  >
    <template v-if="block">
      <div class="head" :style="{ height: `${CARD.header - 3}px` }">
        <FamilyIcon :family="declaration?.family" />
        <strong class="truncate">{{ catalogue.titleOf(block) }}</strong>
        <div class="row detail">
          <span class="grow truncate">{{ setting }}</span>
          <strong v-if="block.bypass || isUnused">{{ block.bypass ? 'bypassed' : 'unused' }}</strong>
          <strong v-else-if="share" class="number" data-tip="Its share of the budget">{{ share }}</strong>
        </div>
      </div>
      <div class="ports">
        <div v-for="side in ['inputs', 'outputs'] as const" :key="side">
          <Port v-for="port in card[side]" :key="port.name" :block="card.id" :port="port" :side="side" />
        </div>
      </div>
    </template>
    <Port
      v-else-if="card.id === OUTPUT"
      :block="card.id"
      :port="card.inputs[0]"
      side="inputs"
      title="Output"
    />
    <span v-if="problems" class="flag" role="img" :aria-label="problemText" :data-tip="problemText">
      <component :is="toneIcons[tone]" :size="14" />
    </span>
  </div>
</template>

<style scoped>
.card {
  --edge: var(--border-strong);
  position: relative;
  border-radius: 8px;
  outline: 1px solid var(--edge);
  background: var(--surface-raised);
  box-shadow: var(--shadow-card);
}

.lit {
  --edge: var(--family);
  box-shadow: 0 0 0 4px color-mix(in srgb, var(--family) 28%, transparent);
}

.idle {
  outline-style: dashed;
  background: var(--surface-sunken);
  box-shadow: none;
}

.danger {
  --edge: var(--danger);
}

.warning {
  --edge: var(--warning);
}

.selected > .card {
  outline: 2px solid var(--accent);
}

.terminal {
  border-radius: 8px 20px 20px 8px;
}

.head {
  display: grid;
  grid-template-columns: auto minmax(0, 1fr);
  align-content: center;
  align-items: center;
  column-gap: 6px;
  margin-bottom: 3px;
  padding: 0 8px 0 9px;
  border-radius: 8px 8px 0 0;
  background: color-mix(in srgb, var(--family) 11%, transparent);
  font-size: 13.5px;
  line-height: 19px;

  .idle & {
    background: none;
  }
}

.detail {
  grid-column: 2;
  gap: 4px;
  color: var(--text-muted);
  font-size: 12.5px;
}

.ports {
  display: grid;
  grid-template-columns: minmax(0, auto) minmax(0, auto);
}

.flag {
  position: absolute;
  top: -10px;
  right: -8px;
  display: grid;
  place-items: center;
  width: 22px;
  height: 22px;
  border-radius: 50%;
  background: var(--edge);
  color: var(--surface);
}
/* From afar, a card is a spot of its family's colour. */
.far .card {
  background: var(--family);
}
</style>
