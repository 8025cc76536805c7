<script setup lang="ts">
import { computed } from 'vue'
import { commands, runCommand, type Command } from '../commands/registry'
import ActionLabel from '../components/ActionLabel.vue'
import Dialog from '../components/Dialog.vue'
import Picker from '../components/Picker.vue'
import { overlays } from '../stores/overlays'

const listed = computed(() => commands.value.filter(({ id }) => id !== 'commands'))

function pick(command: Command): void {
  overlays.commands = false
  // A closing dialog hands the focus back in a timer of its own, and the command may move it again.
  requestAnimationFrame(() => setTimeout(() => runCommand(command.id)))
}
</script>

<template>
  <Dialog v-model:open="overlays.commands" title="Command palette" :width="560" bare>
    <Picker v-slot="{ item }" label="Search commands" :items="listed" @pick="pick">
      <span class="row grow" :class="{ muted: item.blocked }">
        <ActionLabel :action="item">
          <span v-if="item.blocked" class="reason truncate small">{{ item.blocked }}</span>
        </ActionLabel>
      </span>
    </Picker>
  </Dialog>
</template>

<style scoped>
.reason {
  max-width: 50%;
}
</style>
