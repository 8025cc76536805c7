<script setup lang="ts">
import { computed } from 'vue'
import { formatInteger, formatNumber, formatPercent, formatScientific } from '#shared/format'
import { priceList } from '#shared/meter/price-list'
import { FLOPSCOPE_VERSION } from '#shared/meter/prices'
import { chargeOf } from '#shared/meter/bill'
import Dialog from '../components/Dialog.vue'
import { useCheck } from '../stores/check'
import { useConditions } from '../stores/conditions'
import { overlays } from '../stores/overlays'

const [check, conditions] = [useCheck(), useConditions()]
const n = computed(() => Math.max(2, conditions.round.width))
const lines = computed(() => priceList(n.value))
const charges = computed(
  () => new Map(check.bill?.byOperation.map((charge) => [charge.operation as string, charge])),
)
const callCharge = computed(() => chargeOf({ flops: 0, calls: 1 }, conditions.round).effectiveCompute)

const factor = (other: number, plain: number): string =>
  other === plain ? '' : other === 0 ? 'free' : `× ${formatNumber(other / plain, 2)}`
</script>

<template>
  <Dialog v-model:open="overlays.prices" title="FLOP prices" :width="820">
    <p class="muted">
      What flopscope {{ FLOPSCOPE_VERSION }} charges, where A and B are n × n, v has n elements, and n is
      {{ formatInteger(n) }}. Work that needs neither weights nor draws is free, in <code>setup()</code>.
      <template v-if="callCharge"
        >In this round each call also costs about {{ formatScientific(callCharge, 2) }} FLOPs of unmetered
        time.</template
      >
    </p>
    <div class="scroller" tabindex="0" role="group" aria-label="Prices">
      <table class="table">
        <thead>
          <tr>
            <th scope="col">Operation</th>
            <th scope="col" class="number">FLOPs</th>
            <th scope="col" class="number">Over n²</th>
            <th scope="col" class="number" data-tip="With A and B tagged symmetric">Symmetric</th>
            <th scope="col" class="number">float64</th>
            <th scope="col" class="number">Your calls</th>
            <th scope="col" class="number" data-tip="This pipeline's, at whatever shapes it uses">
              Your C/B
            </th>
          </tr>
        </thead>
        <tbody>
          <tr v-for="{ operation, numpy, float32, symmetric, float64 } in lines" :key="operation">
            <td class="mono">{{ numpy }}</td>
            <td class="number">{{ float32 ? formatInteger(float32) : 'free' }}</td>
            <td class="number">{{ float32 ? formatNumber(float32 / n ** 2, 3) : '' }}</td>
            <td class="number muted" :data-tip="formatInteger(symmetric)">
              {{ factor(symmetric, float32) }}
            </td>
            <td class="number muted" :data-tip="formatInteger(float64)">{{ factor(float64, float32) }}</td>
            <template v-if="charges.has(operation)">
              <td class="number">{{ formatInteger(charges.get(operation)!.calls) }}</td>
              <td class="number">
                {{ formatPercent(charges.get(operation)!.effectiveCompute / conditions.round.flopBudget) }}
              </td>
            </template>
            <td v-else colspan="2" />
          </tr>
        </tbody>
      </table>
    </div>
  </Dialog>
</template>

<style scoped>
.scroller {
  max-height: calc(80vh - 150px);
  margin-top: 12px;
  overflow: auto;
  border: 1px solid var(--border);
  border-radius: var(--radius);
}
</style>
