<script setup lang="ts">
import { PanelBottom, PanelLeft } from '@lucide/vue'
import { useMediaQuery } from '@vueuse/core'
import { computed, watch } from 'vue'
import { useCommands } from '../../commands/registry'
import Resizer from '../../components/Resizer.vue'
import { usePython } from '../../stores/python'
import { useResult } from '../../stores/result'
import { useSetting } from '../../stores/settings'
import Canvas from './canvas/Canvas.vue'
import { useClipboardCommands } from './clipboard'
import { useEditCommands } from './commands'
import Dock from './dock/Dock.vue'
import { dockTabs, type DockTab } from './dock/tabs'
import Inspector from './inspector/Inspector.vue'
import Library from './Library.vue'

const [python, result] = [usePython(), useResult()]
const sizes = useSetting('build.sizes', { library: 216, inspector: 296, dock: 350 })
const shown = useSetting<{ library?: boolean; dock: boolean }>('build.shown', { dock: true })
const isWide = useMediaQuery('(width >= 1280px)')
/** Until the user chooses, a narrow window gives the library's room to the canvas. */
const hasLibrary = computed(() => shown.value.library ?? isWide.value)
const tab = useSetting<DockTab>('build.tab', 'result')

function showTab(value: DockTab): void {
  tab.value = value
  shown.value.dock = true
}

useEditCommands()
useClipboardCommands()
useCommands(() => [
  {
    id: 'toggle-library',
    title: 'Show or hide the library',
    icon: PanelLeft,
    keys: 'L',
    run: () => (shown.value.library = !hasLibrary.value),
  },
  {
    id: 'toggle-dock',
    title: 'Show or hide the results',
    icon: PanelBottom,
    keys: 'Mod+J',
    run: () => (shown.value.dock = !shown.value.dock),
  },
  ...dockTabs.map(({ value, label }) => ({
    id: `show-${value}`,
    blocked: value === 'lines' && !python.isUsed && 'This pipeline has no Python estimator.',
    title: `Show: ${label}`,
    icon: PanelBottom,
    run: () => showTab(value),
  })),
])
watch(
  () => python.asked,
  (count) => count > 0 && showTab('lines'),
  { immediate: true },
)
watch([() => python.isUsed, tab], () => !python.isUsed && tab.value === 'lines' && (tab.value = 'result'), {
  immediate: true,
})
watch(
  () => result.job?.id,
  (started) => started && showTab('result'),
)
</script>

<template>
  <div class="build">
    <h1 class="visually-hidden">Build</h1>
    <div class="middle grow">
      <div class="upper">
        <template v-if="hasLibrary">
          <Library class="library" :style="{ width: `${sizes.library}px` }" />
          <Resizer v-model="sizes.library" label="Library width" pane="left" :min="160" :max="360" />
        </template>
        <Canvas class="grow" />
      </div>
      <template v-if="shown.dock">
        <Resizer v-model="sizes.dock" label="Results height" pane="below" :min="160" :max="1200" />
        <Dock v-model="tab" class="dock" :style="{ flexBasis: `${sizes.dock}px` }" />
      </template>
    </div>
    <Resizer v-model="sizes.inspector" label="Inspector width" pane="right" :min="260" :max="560" />
    <Inspector class="inspector" :style="{ width: `${sizes.inspector}px` }" />
  </div>
</template>

<style scoped>
.build,
.middle,
.upper {
  display: flex;
}

.build {
  height: 100%;
}

.middle {
  flex-direction: column;
}

.upper {
  flex: 1 1 400px;
  min-height: 140px;
}

.library {
  max-width: 24vw;
}

.inspector {
  max-width: 40vw;
}
</style>
