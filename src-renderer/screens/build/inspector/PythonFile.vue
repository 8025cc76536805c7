<!-- Picking a Python estimator's file lets it run. One that a pipeline names needs a trusted folder. -->
<script setup lang="ts">
import { FileCode, FolderOpen, ShieldPlus } from '@lucide/vue'
import { computed } from 'vue'
import { pythonFileOf } from '#shared/pipeline/python'
import { api, files, isDesktop } from '../../../bridge'
import Button from '../../../components/Button.vue'
import PathButton from '../../../components/PathButton.vue'
import { setParameter } from '../../../editing/edits'
import { useDocument } from '../../../stores/document'
import { usePython } from '../../../stores/python'

const { block } = defineProps<{ block: string }>()
const [document, python] = [useDocument(), usePython()]
const isRefused = computed(() => python.files.some((one) => one.block === block && !one.mayRun))

async function choose(path: string): Promise<void> {
  const [file] = (await api.openPython({ path })).blocks.flatMap((opened) => pythonFileOf(opened) ?? [])
  document.edit(setParameter(document.pipeline, block, 'file', file))
  await python.picked()
}
</script>

<template>
  <div class="row buttons">
    <PathButton kind="python" title="Choose a file" small :icon="FileCode" @choose="choose" />
    <PathButton v-if="isDesktop" title="Folder" small :icon="FolderOpen" @choose="choose" />
    <Button v-if="isRefused && isDesktop" small :icon="ShieldPlus" @click="files.trustFolder()"
      >Trust a folder…</Button
    >
  </div>
</template>

<style scoped>
.buttons {
  flex-wrap: wrap;
}
</style>
