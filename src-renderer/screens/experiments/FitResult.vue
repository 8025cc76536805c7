<script setup lang="ts">
import { computed } from 'vue'
import type { Fit } from '#shared/api/experiments'
import ChartCard from '../../charts/ChartCard.vue'
import { fitHistory } from '../../charts/figures/sweep'
import Judged from './Judged.vue'

const { fit, isOwn } = defineProps<{ fit: Fit; isOwn: boolean }>()
const history = computed(() => fitHistory(fit))
</script>

<template>
  <Judged :found="fit" title="Fitted values" :is-own="isOwn" />
  <ChartCard class="history" :figure="history" :source="{ Pipeline: fit.pipeline.name }" />
</template>

<style scoped>
.history {
  flex: 1 0 260px;
  max-height: 440px;
}
</style>
