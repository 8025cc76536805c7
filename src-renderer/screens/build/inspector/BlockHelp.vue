<script setup lang="ts">
import { defineAsyncComponent } from 'vue'
import type { BlockHelp } from '#shared/blocks/declaration'

defineProps<{ help: BlockHelp }>()
const Formula = defineAsyncComponent(() => import('../../../components/Formula.vue'))
</script>

<template>
  <Formula v-if="help.formula" :latex="help.formula" />
  <dl class="small">
    <dt>Assumes</dt>
    <dd>{{ help.assumptions }}</dd>
    <dt data-tip="n is the width and L the depth">Costs</dt>
    <dd>{{ help.cost }}</dd>
    <dt>Source</dt>
    <dd>{{ help.source }}</dd>
  </dl>
</template>

<style scoped>
dl {
  display: grid;
  grid-template-columns: auto minmax(0, 1fr);
  gap: 8px 10px;
  overflow-wrap: anywhere;
}

dt {
  color: var(--text-muted);
}
</style>
