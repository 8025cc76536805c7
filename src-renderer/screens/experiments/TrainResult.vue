<script setup lang="ts">
import { computed } from 'vue'
import { describeTraining, type Training } from '#shared/api/training'
import ChartCard from '../../charts/ChartCard.vue'
import { trainingCurves } from '../../charts/figures/training'
import Sentence from '../../components/Sentence.vue'
import Judged from './Judged.vue'
import Ranking from './Ranking.vue'

const { training, isOwn } = defineProps<{ training: Training; isOwn: boolean }>()
const curves = computed(() => trainingCurves(training))
</script>

<template>
  <Judged :found="training" title="Trained values" :is-own="isOwn">
    <p class="muted" data-testid="training"><Sentence :text="describeTraining(training)" /></p>
    <ChartCard class="curves" :figure="curves" :source="{ Pipeline: training.pipeline.name }" />
  </Judged>
  <Ranking v-if="training.ranking.length > 0" :training="training" />
</template>

<style scoped>
.curves {
  flex: 1 0 300px;
  max-height: 440px;
}
</style>
