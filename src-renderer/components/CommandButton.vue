<!-- A command as a button, with its icon, its shortcut and whatever blocks it. -->
<script setup lang="ts">
import { computed } from 'vue'
import { commandsNamed, runCommand } from '../commands/registry'
import Button from './Button.vue'

const REPEATED = ['undo', 'redo', 'zoom-in', 'zoom-out']

const props = defineProps<{ id: string }>()
const command = computed(() => commandsNamed(props.id).at(0))
</script>

<template>
  <Button
    v-if="command"
    variant="ghost"
    :repeats="REPEATED.includes(id)"
    :icon="command.icon"
    :label="command.title"
    :keys="command.keys"
    :blocked="command.blocked || null"
    @click="runCommand(id)"
  >
    <template v-if="$slots.default" #default><slot /></template>
  </Button>
</template>
