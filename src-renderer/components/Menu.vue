<!-- A menu of actions behind the button in its slot. -->
<script setup lang="ts">
import {
  DropdownMenuContent,
  DropdownMenuItem,
  DropdownMenuPortal,
  DropdownMenuRoot,
  DropdownMenuTrigger,
} from 'reka-ui'
import { runCommand, type Action } from '../commands/registry'
import ActionLabel from './ActionLabel.vue'

const { align = 'start' } = defineProps<{ actions: readonly Action[]; align?: 'start' | 'end' }>()
</script>

<template>
  <DropdownMenuRoot :modal="false">
    <DropdownMenuTrigger as-child><slot /></DropdownMenuTrigger>
    <DropdownMenuPortal>
      <DropdownMenuContent class="menu floating" :align="align" :side-offset="4" :collision-padding="8">
        <DropdownMenuItem
          v-for="action in actions"
          :key="action.title"
          class="option"
          :disabled="Boolean(action.blocked)"
          @select="runCommand(action)"
        >
          <ActionLabel :action="action" />
        </DropdownMenuItem>
      </DropdownMenuContent>
    </DropdownMenuPortal>
  </DropdownMenuRoot>
</template>

<style>
.menu {
  min-width: 200px;
  padding: 4px;
}
</style>
