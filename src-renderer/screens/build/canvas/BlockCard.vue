<script setup lang="ts">
import { computed } from 'vue'
import { shapeText } from '#shared/array/stored'
import { formatNumber } from '#shared/format'
import { families, familyColour } from '../../../components/blocks'
import FamilyIcon from '../../../components/FamilyIcon.vue'
import { toneIcons } from '../../../components/tone'
import { CARD, OUTPUT, type Card } from '../../../editing/graph'
import { fileName } from '../../../frame/labels'
import { useCanvas } from '../../../stores/canvas'
import { useCatalogue } from '../../../stores/catalogue'
import { useConditions } from '../../../stores/conditions'
import { useDocument } from '../../../stores/document'
import BlockCost from '../BlockCost.vue'
import { toneOf } from '../problems'
import Port from './Port.vue'

const FEW = 3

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

const tone = computed(() => toneOf(...(problems.value ?? [])))
const problemText = computed(() => problems.value?.map(({ message }) => message).join('\n'))
/** The one parameter that says most, as its title and its value. Among many, none does. */
const setting = computed((): [title: string, value?: string] => {
  if (!declaration.value) return ['Unknown block']
  const { parameters, family } = declaration.value
  const key =
    parameters.find(({ sizesBill }) => sizesBill) ?? (parameters.length > FEW ? undefined : parameters.at(0))
  if (family === 'network' && !key) return [`${conditions.round.width}×${conditions.round.depth}`]
  if (!key) return [parameters.length > 0 ? `${parameters.length} parameters` : families[family].title]
  const value = block.value!.parameters[key.name] ?? key.default
  if (typeof value === 'object') return [key.title, shapeText(value.shape)]
  if (typeof value === 'boolean') return [key.title, value ? 'on' : 'off']
  if (typeof value === 'number') return [key.title, formatNumber(value, 5)]
  if (key.name === 'file') return [fileName(String(value))]
  return [key.kind === 'text' ? value : `${key.title} ${value}`]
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
      <div class="head" :style="{ height: `${CARD.header - 2}px` }">
        <FamilyIcon :family="declaration?.family" />
        <strong class="truncate title">{{ catalogue.titleOf(block) }}</strong>
        <div class="row detail">
          <span class="truncate">{{ setting[0] }}</span>
          <span class="value">{{ setting[1] }}</span>
          <strong v-if="block.bypass || isUnused">{{ block.bypass ? 'bypassed' : 'unused' }}</strong>
          <BlockCost v-else :block="card.id" />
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
  column-gap: 5px;
  margin-bottom: 2px;
  padding: 0 7px 0 8px;
  border-radius: 8px 8px 0 0;
  background: color-mix(in srgb, var(--family) 11%, transparent);
  font-size: 13px;
  line-height: 18px;

  .idle & {
    background: none;
  }
}

.title {
  letter-spacing: -0.01em;
}

.detail {
  grid-column: 1 / -1;
  gap: 4px;
  color: var(--text-muted);
}

/* The title gives way, so that a number never loses its last digits or its exponent. */
.value {
  flex: 1 0 auto;
  white-space: nowrap;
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
