<!-- What a block does to the bill, as shares of the budget. A card has room for one figure, and a saving says more. -->
<script setup lang="ts">
import { computed } from 'vue'
import type { Charge } from '#shared/contest/rounds'
import { formatInteger, formatPercent, formatScientific } from '#shared/format'
import { useBudget } from '../../stores/budget'
import { useCanvas } from '../../stores/canvas'
import { useCheck } from '../../stores/check'
import { useConditions } from '../../stores/conditions'

const { block } = defineProps<{ block: string; inFull?: boolean }>()
const [budget, canvas, check, conditions] = [useBudget(), useCanvas(), useCheck(), useConditions()]

const share = ({ effectiveCompute }: Charge): string =>
  formatPercent(effectiveCompute / conditions.round.flopBudget)

const isMeasured = computed(() => check.bill?.measured?.some((part) => part.block === block))
const paid = computed(() => {
  const charge = canvas.charges.get(block)
  if (!charge?.effectiveCompute) return undefined
  const tip = `It takes ${share(charge)} of the budget: ${formatInteger(charge.flops)} FLOPs, in ${formatInteger(charge.calls)} calls.`
  return { share: share(charge), flops: formatScientific(charge.flops), tip }
})
const saved = computed(() => {
  const saving = budget.savings.get(block)
  if (!saving) return undefined
  const tip = `With this block bypassed, the bill is higher by ${share(saving)} of the budget: ${formatInteger(saving.flops)} FLOPs. Savings overlap, so they do not add up.`
  return { share: share(saving), flops: formatScientific(saving.flops), tip }
})
</script>

<template>
  <span v-if="inFull" class="lines number">
    <span v-if="saved" :class="{ stale: budget.areSavingsStale }" :data-tip="saved.tip">
      <strong class="saves">Saves {{ saved.share }}</strong>
      <span class="muted"> of B, {{ saved.flops }} FLOPs</span>
    </span>
    <span v-if="paid" :data-tip="paid.tip">
      <strong>Costs {{ paid.share }}</strong>
      <span class="muted"> of B, {{ paid.flops }} FLOPs</span>
    </span>
    <span v-else-if="!saved && check.bill" class="muted">No cost of its own</span>
    <span v-if="isMeasured" class="muted">Measured, as a mean over MLPs</span>
  </span>
  <strong
    v-else-if="saved"
    class="brief saves"
    :class="{ stale: budget.areSavingsStale }"
    :data-tip="saved.tip"
  >
    saves {{ saved.share }}
  </strong>
  <span v-else-if="paid?.share.startsWith('<')" class="brief" :data-tip="paid.tip">{{ paid.share }}</span>
  <strong v-else-if="paid" class="brief costs" :data-tip="paid.tip">costs {{ paid.share }}</strong>
</template>

<style scoped>
.lines {
  display: grid;
}

.brief {
  white-space: nowrap;
}

.costs {
  color: var(--text);
}

.saves {
  color: var(--good);
}

.stale {
  opacity: 0.45;
}
</style>
