<!-- A figure with its title, legend and exports. It fills its parent. `captioned` shows the caption in full. -->
<script setup lang="ts">
import { Download } from '@lucide/vue'
import Button from '../components/Button.vue'
import Menu from '../components/Menu.vue'
import Sentence from '../components/Sentence.vue'
import type { Figure, Source } from './figure'
import Legend from './Legend.vue'
import Plot from './Plot.vue'
import { saveFigure } from './save'

const { figure, source } = defineProps<{ figure: Figure; source?: Source; captioned?: boolean }>()
defineEmits<{ openRun: [id: number] }>()

const exports = [
  { title: 'Save as SVG', run: () => saveFigure(figure, 'svg', source) },
  { title: 'Save as PNG', run: () => saveFigure(figure, 'png', source) },
  { title: 'Save data as CSV', run: () => saveFigure(figure, 'csv', source) },
]
</script>

<template>
  <figure class="chart" :aria-label="figure.title">
    <div class="row head">
      <h2 class="truncate" :data-tip="captioned ? undefined : figure.caption">{{ figure.title }}</h2>
      <span class="grow" />
      <slot name="actions" />
      <Menu :actions="exports" align="end">
        <Button class="save" variant="ghost" small :icon="Download" label="Save chart" />
      </Menu>
    </div>
    <p v-if="captioned" class="caption small muted"><Sentence :text="figure.caption" /></p>
    <Plot :figure="figure" @open-run="$emit('openRun', $event)" />
    <Legend :figure="figure" />
  </figure>
</template>

<style scoped>
.chart {
  display: flex;
  flex-direction: column;
  min-width: 0;
  height: 100%;
  padding-bottom: 8px;
}

.head {
  flex: none;
  height: 34px;
  padding: 4px 8px 0 14px;
}

.caption {
  margin: 0 14px 2px;
}
</style>
