<script setup lang="ts">
import { computed } from 'vue'
import type { Ablation } from '#shared/api/studies'
import { formatPercent, formatScientific } from '#shared/format'
import { changeText } from '#shared/pipeline/changes'
import ChartCard from '../../charts/ChartCard.vue'
import { variantRatios } from '../../charts/figures/ratios'
import Panel from '../../components/Panel.vue'
import AblationRow from './AblationRow.vue'
import { sourceOf } from './studies'
import StudyNotices from './StudyNotices.vue'

const { ablation } = defineProps<{ ablation: Ablation; isOwn: boolean }>()
/** A failure is thousands of times worse, and would leave no room for the others. */
const drawn = computed(() => ablation.changes.filter(({ failure }) => !failure))
const figure = computed(() =>
  variantRatios(
    'What each change does',
    'the whole',
    drawn.value.map((row) => ({ ...row, name: changeText(row.change) })),
  ),
)
const subtitle = computed(() => {
  const { request, whole } = ablation
  return `${request.pipeline.name} scores ${formatScientific(whole.correctedScore)} at ${formatPercent(whole.utilization)} of the budget`
})
</script>

<template>
  <StudyNotices :pipeline="ablation.request.pipeline" :notices="ablation.notices" />
  <ChartCard
    v-if="drawn.length"
    :style="{ flex: `0 0 ${170 + 22 * drawn.length}px` }"
    :figure="figure"
    :source="sourceOf(ablation)"
  />
  <Panel class="changes" title="Changes" :subtitle="subtitle" flush>
    <table v-if="ablation.changes.length" class="table">
      <thead>
        <tr>
          <th scope="col">Change</th>
          <th
            v-for="title in ['Score ratio', 'Interval', 'MSE ratio', 'C/B']"
            :key="title"
            scope="col"
            class="number"
          >
            {{ title }}
          </th>
          <th scope="col" colspan="2">Verdict</th>
        </tr>
      </thead>
      <tbody>
        <AblationRow
          v-for="row in ablation.changes"
          :key="changeText(row.change)"
          :row="row"
          :request="ablation.request"
          :is-own="isOwn"
        />
      </tbody>
    </table>
    <p class="small muted">
      {{ ablation.basis }}
      <template v-if="ablation.impossible.length"
        >These leave no valid pipeline:
        {{ ablation.impossible.map(({ change }) => changeText(change)).join(', ') }}.</template
      >
    </p>
  </Panel>
</template>

<style scoped>
.changes {
  flex: none;

  p {
    padding: 10px 12px;
  }
}
</style>
