<script setup lang="ts">
import { useEventListener, useTitle } from '@vueuse/core'
import { defineAsyncComponent } from 'vue'
import { commitTyping, runShortcut } from './commands/registry'
import { useAppCommands } from './commands/app-commands'
import CommandPalette from './frame/CommandPalette.vue'
import LostConnection from './frame/LostConnection.vue'
import PresetGallery from './frame/PresetGallery.vue'
import Rail from './frame/Rail.vue'
import StatusBar from './frame/StatusBar.vue'
import Toasts from './frame/Toasts.vue'
import Tooltip from './frame/Tooltip.vue'
import TopBar from './frame/TopBar.vue'
import { screens } from './screens'
import { useDocument } from './stores/document'
import { useCurrentScreen } from './stores/navigation'
import { overlays } from './stores/overlays'
import { usePython } from './stores/python'
import { useDropping } from './stores/python-files'

const OwnBlocks = defineAsyncComponent(() => import('./frame/OwnBlocks.vue'))
const Deletions = defineAsyncComponent(() => import('./frame/Deletions.vue'))
const PriceList = defineAsyncComponent(() => import('./frame/PriceList.vue'))

const screen = useCurrentScreen()
const document = useDocument()

useAppCommands()
usePython()
useDropping()
useEventListener('keydown', runShortcut)
useEventListener('beforeunload', commitTyping)
useTitle(() => `${document.isEdited ? '• ' : ''}${document.pipeline.name} – Whetstone`)
</script>

<template>
  <div class="frame">
    <TopBar class="wide" />
    <Rail />
    <main>
      <KeepAlive><component :is="screens[screen].view" :key="screen" /></KeepAlive>
    </main>
    <div class="wide"><LostConnection /></div>
    <StatusBar class="wide" />
  </div>
  <CommandPalette />
  <PresetGallery />
  <OwnBlocks v-if="overlays.ownBlocks" />
  <PriceList v-if="overlays.prices" />
  <Deletions v-if="overlays.deletions" />
  <Toasts />
  <Tooltip />
</template>

<style scoped>
.frame {
  display: grid;
  grid-template: 56px minmax(0, 1fr) auto 27px / auto minmax(0, 1fr);
  height: 100%;
}

.wide {
  grid-column: 1 / -1;
}

main {
  overflow: hidden;
}
</style>
