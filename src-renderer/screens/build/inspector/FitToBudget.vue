<script setup lang="ts">
import { Gauge } from '@lucide/vue'
import { ref, watch } from 'vue'
import { messageOf } from '#shared/errors'
import { api } from '../../../bridge'
import Button from '../../../components/Button.vue'
import NumberInput from '../../../components/NumberInput.vue'
import { setParameter } from '../../../editing/edits'
import { useBudget } from '../../../stores/budget'
import { useCanvas } from '../../../stores/canvas'
import { useCheck } from '../../../stores/check'
import { useConditions } from '../../../stores/conditions'
import { useDocument } from '../../../stores/document'

const { block, parameter } = defineProps<{ block: string; parameter: string }>()
const [budget, canvas, check, conditions, document] = [
  useBudget(),
  useCanvas(),
  useCheck(),
  useConditions(),
  useDocument(),
]
const isBusy = ref(false)
const typingFault = ref<string | null>(null)
/** Why the last try found no value, or changed none. */
const outcome = ref<{ text: string; isFault: boolean }>()

async function fit(): Promise<void> {
  const { pipeline } = document
  const [subject, round] = [check.subject, conditions.current.suite.round]
  isBusy.value = true
  try {
    const { value } = await api.fitToBudget({
      pipeline,
      round,
      block,
      parameter,
      utilization: budget.fitPercent / 100,
    })
    // An answer for a pipeline that has changed since would not fit.
    if (check.subject !== subject) return
    if (document.blocks.get(block)?.parameters[parameter] === value)
      outcome.value = { text: 'It is at the most that this share allows.', isFault: false }
    else document.edit(setParameter(document.pipeline, block, parameter, value))
  } catch (error) {
    outcome.value = { text: messageOf(error), isFault: true }
  } finally {
    isBusy.value = false
  }
}

watch([() => check.subject, () => budget.fitPercent], () => (outcome.value = undefined))
</script>

<template>
  <div class="row small">
    <Button
      small
      :icon="Gauge"
      label="Choose the largest value that stays within this share of the budget"
      :blocked="
        isBusy
          ? 'Working on it.'
          : canvas.used?.has(block)
            ? typingFault
            : 'The output does not use this block.'
      "
      @click="fit"
    >
      Fit to budget
    </Button>
    <NumberInput
      v-model="budget.fitPercent"
      class="percent"
      aria-label="Share of the budget to fit, in percent"
      :min="0.001"
      :max="100"
      percent
      @fault="typingFault = $event"
    />
    <span class="muted">% of B</span>
  </div>
  <p v-if="outcome" class="small" :class="outcome.isFault ? 'fault' : 'muted'" role="alert">
    {{ outcome.text }}
  </p>
</template>

<style scoped>
.row {
  gap: 6px;
}

.fault {
  color: var(--danger);
}

.percent {
  --control: 24px;
  width: 48px;
  text-align: right;
}
</style>
