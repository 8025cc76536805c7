<script setup lang="ts">
import { Gauge } from '@lucide/vue'
import { formatInteger, formatNumber, formatPercent, formatSeconds } from '#shared/format'
import Chart from '../../../charts/Chart.vue'
import { costByBlock } from '../../../charts/figures/cost-by-block'
import CommandButton from '../../../components/CommandButton.vue'
import EmptyState from '../../../components/EmptyState.vue'
import { zoneOf } from '../../../frame/budget'
import { useCheck } from '../../../stores/check'
import { useConditions } from '../../../stores/conditions'
import { useDocument } from '../../../stores/document'

const [check, conditions, document] = [useCheck(), useConditions(), useDocument()]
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
        <dt>Compute, C</dt>
        <dd>{{ formatInteger(check.bill.effectiveCompute) }}</dd>
        <dt>Budget, B</dt>
        <dd>{{ formatInteger(conditions.round.flopBudget) }}</dd>
        <dt>C/B</dt>
        <dd>
          <strong>{{ formatPercent(check.bill.utilization) }}</strong>
        </dd>
        <template v-if="check.bill.utilization <= 1">
          <dt>Multiplier</dt>
          <dd>{{ formatNumber(check.bill.multiplier, 3) }}</dd>
        </template>
      </dl>
      <p class="muted">{{ zoneOf(check.bill, conditions.round).long }}</p>
      <CommandButton id="prices" class="prices" small>FLOP prices…</CommandButton>
    </div>
    <Chart class="grow" :figure="costByBlock(check.bill, document.titleOf)" />
  </div>
  <EmptyState v-else :icon="Gauge" title="No bill yet">{{ check.blocked }}</EmptyState>
</template>

<style scoped>
.cost {
  display: flex;
  height: 100%;
}

.bill {
  flex: none;
  width: clamp(290px, 32%, 360px);
  padding: 14px;
  overflow: auto;
  border-right: 1px solid var(--border);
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
