<script setup lang="ts">
import { computed } from 'vue'
import { formatInteger, formatPercent, formatScientific } from '#shared/format'
import { familyColour } from '../components/blocks'
import { toneIcons } from '../components/tone'
import { useCatalogue } from '../stores/catalogue'
import { useCheck } from '../stores/check'
import { useConditions } from '../stores/conditions'
import { useDocument } from '../stores/document'
import { navigate } from '../stores/navigation'
import { usePython } from '../stores/python'
import { FREE_LENGTH, measuredRange, measuredText, meterLength, zoneOf } from './budget'

const [catalogue, check, conditions, document] = [useCatalogue(), useCheck(), useConditions(), useDocument()]

const python = usePython()
const zone = computed(() => check.bill && zoneOf(check.bill, conditions.round))
const tone = computed(() => {
  const name = zone.value?.name
  return name === 'over' ? 'danger' : name === 'tight' ? 'warning' : undefined
})
const percent = computed(() => formatPercent(check.bill?.utilization))
const segments = computed(() =>
  (check.bill?.byBlock ?? []).map(({ block, effectiveCompute, flops }) => ({
    block,
    share: effectiveCompute / check.bill!.effectiveCompute,
    colour: familyColour(catalogue.declaration(document.blocks.get(block)?.type ?? '')?.family),
    tip: `${document.titleOf(block)}\n${formatPercent(effectiveCompute / conditions.round.flopBudget)} of the budget, ${formatScientific(flops)} FLOPs`,
  })),
)
const exact = computed(() => {
  if (!check.bill) return undefined
  const { flops, effectiveCompute } = check.bill
  const forTime = effectiveCompute - flops
  const time = forTime ? `\n+ ${formatInteger(forTime)} estimated for unmetered time` : ''
  return `${formatInteger(flops)} FLOPs${time}\nof a budget of ${formatInteger(conditions.round.flopBudget)}`
})

const lack = computed(() => {
  if (check.blocked) return 'No bill until the pipeline is complete'
  return python.isUsed ? 'No bill until the Python estimator is measured' : undefined
})
const range = computed(() => check.bill && measuredRange(check.bill, conditions.round))

function reveal(block: string): void {
  document.selection = [block]
  navigate('build')
}
</script>

<template>
  <div
    class="meter"
    :class="zone?.name"
    role="meter"
    aria-label="Compute used, as a share of the budget"
    :aria-valuenow="Math.min(100, 100 * (check.bill?.utilization ?? 0))"
    :aria-valuetext="zone ? `${percent}. ${zone.long}` : `${lack ?? 'No bill yet'}.`"
    :style="{ '--free': `${FREE_LENGTH * 100}%` }"
  >
    <div class="reading" :data-tip="exact">
      <span class="eyebrow">C/B</span>
      <strong class="number" :style="tone && { color: `var(--${tone})` }">{{ percent }}</strong>
    </div>
    <div class="grow">
      <div class="caption row" :style="tone && { color: `var(--${tone})` }">
        <component :is="toneIcons[tone]" v-if="tone" :size="12" />
        <strong v-if="range" class="measured number" :data-tip="measuredText(check.bill!, conditions.round)"
          >{{ range }} ·</strong
        >
        <span class="grow truncate" :data-tip="zone?.long ?? check.blocked">
          {{ zone?.short ?? lack }}
        </span>
        <span v-if="check.bill" class="flops number" :data-tip="exact">
          {{ formatScientific(check.bill.flops) }} FLOPs
        </span>
      </div>
      <div class="track">
        <div
          v-if="check.bill"
          class="fill"
          :style="{ width: `${100 * meterLength(check.bill.utilization)}%` }"
        >
          <span
            v-for="{ block, share, colour, tip } in segments"
            :key="block"
            class="segment"
            :class="{
              lit: document.hovered === block,
              faded: document.hovered && document.hovered !== block,
            }"
            :style="{
              flexGrow: share,
              backgroundColor: colour,
              minWidth: document.hovered === block ? '4px' : segments.length > 12 ? 0 : '2px',
            }"
            :data-block="block"
            :data-tip="tip"
            @pointerenter="document.hovered = block"
            @pointerleave="document.hovered = null"
            @click="reveal(block)"
          />
        </div>
      </div>
      <div class="scale number"><span>0</span><span class="tenth">10%</span><span>100%</span></div>
    </div>
  </div>
</template>

<style scoped>
.meter {
  display: flex;
  align-items: center;
  gap: 12px;
  container-type: inline-size;
}

.reading {
  display: grid;
  justify-items: end;
  min-width: 62px;
  line-height: 1.15;

  strong {
    font-size: 18px;
    letter-spacing: -0.02em;
  }
}

.measured {
  flex: none;
}

.caption {
  gap: 4px;
  height: 16px;
  margin-bottom: 3px;
  color: var(--text-muted);
  font-size: 11.5px;
}

@container (width < 400px) {
  .flops {
    display: none;
  }
}

.track {
  position: relative;
  height: 10px;
  border-radius: 3px;
  background: linear-gradient(to right, var(--good-soft) var(--free), var(--surface-sunken) 0);
  box-shadow: inset 0 0 0 1px var(--border-strong);

  &::after {
    position: absolute;
    inset: -2px auto -3px var(--free);
    border-left: 1.5px solid var(--text);
    content: '';
    pointer-events: none;
  }
}

.fill {
  display: flex;
  min-width: 3px;
  height: 100%;
  overflow: hidden;
  border-radius: 3px;
}

.segment {
  flex-basis: 0;
  cursor: pointer;
  transition: opacity var(--quick);

  & + & {
    box-shadow: inset 1px 0 var(--surface);
  }
}

.faded {
  opacity: 0.3;
}

.over .track {
  outline: 1.5px solid var(--danger);
  outline-offset: 1px;
}

.over .segment {
  background-image: repeating-linear-gradient(-45deg, var(--danger-soft) 0 3px, transparent 3px 8px);
}

.scale {
  position: relative;
  display: flex;
  justify-content: space-between;
  margin-top: 3px;
  color: var(--text-muted);
  font-size: 10px;
  line-height: 12px;
}

.tenth {
  position: absolute;
  left: var(--free);
  translate: -50%;
}
</style>
