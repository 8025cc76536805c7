<script setup lang="ts">
import { Gauge } from '@lucide/vue'
import { formatInteger, formatNumber, formatPercent, formatSeconds } from '#shared/format'
import Button from '../../../components/Button.vue'
import CommandButton from '../../../components/CommandButton.vue'
import EmptyState from '../../../components/EmptyState.vue'
import { measuredText, zoneOf } from '../../../frame/budget'
import { useBudget } from '../../../stores/budget'
import { useCheck } from '../../../stores/check'
import { useConditions } from '../../../stores/conditions'
import { useDocument } from '../../../stores/document'
import { usePython } from '../../../stores/python'
import BlockCost from '../BlockCost.vue'
import CostParts from './CostParts.vue'

const [budget, check, conditions, document] = [useBudget(), useCheck(), useConditions(), useDocument()]
const python = usePython()
</script>

<template>
  <div v-if="check.bill" class="cost">
    <div class="bill stack small" tabindex="0">
      <dl class="facts number">
        <dt>FLOPs</dt>
        <dd data-testid="flops">{{ formatInteger(check.bill.flops) }}</dd>
        <dt>Calls</dt>
        <dd>{{ formatInteger(check.bill.calls) }}</dd>
        <dt>Unmetered time</dt>
        <dd data-tip="Estimated from the calls, at the grader's rate">
          about {{ formatSeconds(check.bill.unmeteredSeconds) }}
        </dd>
        <template v-if="check.bill.effectiveCompute > check.bill.flops">
          <dt data-tip="This round bills unmetered time too">Compute, C</dt>
          <dd>{{ formatInteger(check.bill.effectiveCompute) }}</dd>
        </template>
        <dt>Budget, B</dt>
        <dd>{{ formatInteger(conditions.round.flopBudget) }}</dd>
        <dt>C/B</dt>
        <dd>
          <strong>{{ formatPercent(check.bill.utilization) }}</strong>
        </dd>
        <template v-if="check.bill.utilization <= 1">
          <dt :data-tip="zoneOf(check.bill, conditions.round).long">Multiplier</dt>
          <dd>{{ formatNumber(check.bill.multiplier, 3) }}</dd>
        </template>
      </dl>
      <p v-if="check.bill.measured" class="muted">{{ measuredText(check.bill, conditions.round) }}</p>
      <dl v-if="budget.savings.size" class="facts number savings" aria-label="Savings">
        <template v-for="[block] in budget.savings" :key="block">
          <dt class="truncate name">{{ document.titleOf(block) }}</dt>
          <dd><BlockCost :block="block" /></dd>
        </template>
      </dl>
      <p v-else class="muted">{{ zoneOf(check.bill, conditions.round).long }}</p>
      <CommandButton id="prices" class="prices" small>FLOP prices…</CommandButton>
    </div>
    <CostParts class="grow" />
  </div>
  <EmptyState v-else :icon="Gauge" title="No bill yet">
    {{ check.blocked ?? (python.isUsed ? "A Python estimator's bill is known only by running it." : '') }}
    <template v-if="python.isUsed && !check.blocked" #actions
      ><Button @click="python.measure()">Measure</Button></template
    >
  </EmptyState>
</template>

<style scoped>
.cost {
  display: flex;
  height: 100%;
}

.bill {
  flex: none;
  gap: 8px;
  width: 256px;
  padding: 10px 14px 6px;
  overflow: auto;
  border-right: 1px solid var(--border);
}

.facts {
  gap: 3px 8px;
}

.savings {
  grid-template-columns: minmax(0, 1fr) auto;
  padding-top: 8px;
  border-top: 1px solid var(--border);
}

.name {
  font-variant-numeric: normal;
}

.prices {
  flex: none;
  align-self: start;
  margin-left: -8px;
}

dd {
  text-align: right;
}
</style>
