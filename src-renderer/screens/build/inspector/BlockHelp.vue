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
    <dt>Costs</dt>
    <dd>
      {{ help.cost }}
      <span v-if="/\b[nL]\b/.test(help.cost)" class="muted">In FLOPs, with n the width and L the depth.</span>
    </dd>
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
