<!-- What became of `whetstone serve`, and what becomes of this tab's edits. -->
<script setup lang="ts">
import { Download } from '@lucide/vue'
import { runCommand } from '../commands/registry'
import Button from '../components/Button.vue'
import Callout from '../components/Callout.vue'
import { connection } from '../stores/connection'

const { port } = location
</script>

<template>
  <Callout v-if="connection !== 'restored'" class="lost" tone="warning" role="alert">
    <template v-if="connection === 'refused'">
      <strong><code>whetstone serve</code> has started again, with a new address.</strong>
      Open that in this browser, and this tab goes on where it was.
    </template>
    <template v-else>
      <strong><code>whetstone serve</code> has stopped, or cannot be reached.</strong>
      Start it again on port {{ port }}, and open the address that it prints.
    </template>
    Until then this browser keeps your edits.
    <template #actions>
      <Button small :icon="Download" @click="runCommand('save')">Download the pipeline</Button>
    </template>
  </Callout>
</template>

<style scoped>
.lost {
  align-items: center;
  border-radius: 0;
}
</style>
