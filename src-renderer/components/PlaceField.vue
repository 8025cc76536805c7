<!-- Where runs, sweeps, fits and bakes are computed. -->
<script setup lang="ts">
import { computed } from 'vue'
import { useCluster } from '../stores/cluster'
import Field from './Field.vue'
import Select from './Select.vue'

const cluster = useCluster()
const places = computed(() => [
  { value: 'here', label: 'This machine' },
  {
    value: 'cluster',
    label: cluster.server
      ? `The cluster at ${cluster.server.address}`
      : 'A cluster (connect on the Data screen)',
    disabled: !cluster.server,
  },
])
</script>

<template>
  <Field label="Computed by">
    <Select
      :model-value="cluster.isUsed ? 'cluster' : 'here'"
      :options="places"
      @update:model-value="cluster.isUsed = $event === 'cluster'"
    />
  </Field>
</template>
