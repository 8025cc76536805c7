<!-- Which of a training's numbers are worth most. -->
<script setup lang="ts">
import type { Training } from '#shared/api/training'
import { RANKING, rankingRows } from '#shared/api/training'
import Panel from '../../components/Panel.vue'

defineProps<{ training: Training }>()
</script>

<template>
  <Panel class="ranking" :title="RANKING.title" flush>
    <table class="table">
      <thead>
        <tr>
          <th scope="col">{{ RANKING.columns[0] }}</th>
          <th scope="col" class="number">{{ RANKING.columns[1] }}</th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="[entry, left] in rankingRows(training)" :key="entry">
          <th scope="row" class="mono">{{ entry }}</th>
          <td class="number">{{ left }}</td>
        </tr>
      </tbody>
    </table>
  </Panel>
</template>

<style scoped>
.ranking {
  flex: none;
}
</style>
