<script setup lang="ts">
import { Gauge } from '@lucide/vue'
import { ref } from 'vue'
import { FREE_SHARE } from '#shared/meter/bill'
import { api } from '../../../bridge'
import Button from '../../../components/Button.vue'
import NumberInput from '../../../components/NumberInput.vue'
import { setParameter } from '../../../editing/edits'
import { useCanvas } from '../../../stores/canvas'
import { useCheck } from '../../../stores/check'
import { useConditions } from '../../../stores/conditions'
import { useDocument } from '../../../stores/document'
import { useSetting } from '../../../stores/settings'

const { block, parameter } = defineProps<{ block: string; parameter: string }>()
const [canvas, check, conditions, document] = [useCanvas(), useCheck(), useConditions(), useDocument()]
const percent = useSetting('build.fitPercent', FREE_SHARE * 100)
const isBusy = ref(false)

async function fit(): Promise<void> {
  const { pipeline, id } = document
  const request = {
    pipeline,
    round: conditions.current.suite.round,
    block,
    parameter,
    utilization: percent.value / 100,
  }
  isBusy.value = true
  const { value } = await api.fitToBudget(request).finally(() => (isBusy.value = false))
  if (document.id === id)
    document.edit(setParameter(document.pipeline, request.block, request.parameter, value))
}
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
            ? check.blocked
            : 'The output does not use this block.'
      "
      @click="fit"
    >
      Fit to budget
    </Button>
    <NumberInput
      v-model="percent"
      class="percent"
      aria-label="Share of the budget to fit, in percent"
      :min="0.001"
      :max="100"
      percent
    />
    <span class="muted">% of B</span>
  </div>
</template>

<style scoped>
.row {
  gap: 6px;
}

.percent {
  --control: 24px;
  width: 48px;
  text-align: right;
}
</style>
