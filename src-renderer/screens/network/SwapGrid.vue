<!-- For each value and layer, the last layer's MSE with the true value there, over that without. -->
<script setup lang="ts">
import { clamp } from '@vueuse/core'
import { computed } from 'vue'
import type { SwapCell, Swaps } from '#shared/api/explanation'
import { formatSwapRatio, gridOf, swapFinding, swapReach, swapText } from '#shared/explanation/words'
import { formatCount, formatInterval } from '#shared/format'
import { colourOf } from '../../charts/palette'
import { useTheme } from '../../stores/theme'

const { swaps } = defineProps<{ swaps: Swaps }>()
const theme = useTheme()
const grid = computed(() => gridOf(swaps))

/** Only a ratio that is known to differ from 1 is coloured, and never so deeply that its text fades. */
function styleOf({ ratio, interval, isResolved }: SwapCell): { background: string } | undefined {
  if (!isResolved || (interval && interval[0] <= 1 && interval[1] >= 1)) return undefined
  return { background: colourOf(0.5 * clamp(Math.log2(ratio!), -1, 1), theme.resolved) }
}

function tipOf({ ratio, interval, noise, isResolved }: SwapCell): string {
  if (ratio === null) return 'The pipeline fails with this swap.'
  const figures = `95%: ${formatInterval(interval, formatSwapRatio)}. The sample's noise, taken out, is ${formatSwapRatio(noise)} times the error.`
  return isResolved ? figures : `The sample cannot resolve this. ${figures}`
}
</script>

<template>
  <section class="swaps stack" aria-label="Swaps">
    <h2>What true values would remove</h2>
    <p class="small muted">
      The last layer's MSE with one true value, over that without, on
      {{ formatCount(swaps.mlpCount, 'MLP') }}.
      {{ swapFinding(swaps) }}
    </p>
    <div class="scroller" tabindex="0" role="group" aria-label="Ratios">
      <table class="number">
        <thead>
          <tr>
            <th scope="col">Layer</th>
            <th v-for="layer in grid.layers" :key="layer ?? 0" scope="col">{{ layer ?? 'All' }}</th>
          </tr>
        </thead>
        <tbody>
          <tr v-for="{ value, cells } in grid.rows" :key="value">
            <th scope="row">{{ value }}</th>
            <td
              v-for="(cell, at) in cells"
              :key="at"
              :style="cell && styleOf(cell)"
              :data-tip="cell && tipOf(cell)"
            >
              <template v-if="cell">
                {{ swapText(cell) }}
                <div class="reach">{{ swapReach(cell) }}</div>
              </template>
            </td>
          </tr>
        </tbody>
      </table>
    </div>
  </section>
</template>

<style scoped>
.swaps {
  gap: 4px;
  min-width: 0;
  padding: 10px 14px 14px;
  border: 1px solid var(--border);
  border-radius: var(--radius-large);
  background: var(--surface);
}

.scroller {
  overflow: auto;
}

table {
  width: 100%;
  border-spacing: 2px;
}

th,
td {
  padding: 4px 6px;
  border-radius: 4px;
  text-align: center;
  white-space: nowrap;
}

th {
  font-weight: 500;
}

th:first-child {
  width: 0;
  text-align: left;
}

.reach {
  min-height: 14px;
  font-size: 10px;
}
</style>
