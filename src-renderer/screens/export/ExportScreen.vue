<script setup lang="ts">
import { Download, FolderOutput, PackageX } from '@lucide/vue'
import { computed, reactive, ref, shallowRef } from 'vue'
import type { Exported } from '#shared/api/interop'
import { describeProblem } from '#shared/meter/checklist'
import { trueTitle } from '#shared/pipeline/variant'
import { api, files, isDesktop } from '../../bridge'
import Button from '../../components/Button.vue'
import CopyButton from '../../components/CopyButton.vue'
import Dialog from '../../components/Dialog.vue'
import EmptyState from '../../components/EmptyState.vue'
import Panel from '../../components/Panel.vue'
import PathButton from '../../components/PathButton.vue'
import PythonCode from '../../components/PythonCode.vue'
import Screen from '../../components/Screen.vue'
import Tabs from '../../components/Tabs.vue'
import { roundTitles } from '../../frame/labels'
import { useAnswer } from '../../stores/answer'
import { useCatalogue } from '../../stores/catalogue'
import { useCheck } from '../../stores/check'
import { useConditions } from '../../stores/conditions'
import { useDocument } from '../../stores/document'
import { saveAs } from '../../stores/files'
import { navigate } from '../../stores/navigation'
import { usePython } from '../../stores/python'
import { useRuns } from '../../stores/runs'
import { toast } from '../../stores/toasts'
import CheckButton from '../build/lines/CheckButton.vue'
import Checklist from './Checklist.vue'
import SubmitPanel from './SubmitPanel.vue'
import VerifyPanel from './VerifyPanel.vue'

const [check, conditions, document] = [useCheck(), useConditions(), useDocument()]
const [catalogue, runs] = [useCatalogue(), useRuns()]
const python = usePython()
const request = computed(() => ({ ...conditions.current, pipeline: document.pipeline }))
/** Exports under way and ended. Each first runs the design, unless that has been done. */
const attempts = reactive({ begun: 0, ended: 0 })
// The fingerprint also follows the code of a user's own block, and a run or an export settles the trial.
const {
  answer: plan,
  error,
  isPending,
} = useAnswer(
  () => ({
    ...request.value,
    seen: [check.fingerprint, check.bill?.measured, runs.all.length, attempts.ended],
  }),
  (asked) => api.planExport(asked),
)
const isExporting = computed(() => attempts.begun > attempts.ended)
const blocked = computed(() => {
  if (isExporting.value) return 'An export is under way.'
  const failure = plan.value?.checklist.find(({ state }) => state === 'fail')
  return check.blocked ?? error.value ?? (failure ? describeProblem(failure) : null)
})

const tabs = [
  { value: 'python', label: 'estimator.py' },
  { value: 'pipeline', label: 'pipeline.json' },
] as const
const tab = ref<'python' | 'pipeline'>('python')
const texts = computed(() => ({ python: plan.value?.source ?? '', pipeline: plan.value?.pipeline ?? '' }))
const conflict = shallowRef<(Exported & { state: 'edited' }) | null>(null)

function counted<Result>(call: Promise<Result>): Promise<Result> {
  attempts.begun++
  return call.finally(() => attempts.ended++)
}

async function write(path: string, overwrite = false): Promise<void> {
  const exported = await counted(api.writeExport({ ...request.value, folder: path, overwrite }))
  conflict.value = exported.state === 'edited' ? { ...exported, folder: path } : null
  if (exported.state === 'edited') return
  const reveal = { title: 'Show', run: () => files.reveal(`${exported.folder}/submission.tar.gz`) }
  toast(`Exported to ${exported.folder}.`, { tone: 'good', action: isDesktop ? reveal : undefined })
}

async function saveArchive(): Promise<void> {
  const { name, base64 } = await counted(api.packExport(request.value))
  await saveAs('archive', { name, content: Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)) })
}
</script>

<template>
  <Screen
    title="Export"
    :subtitle="`${trueTitle(document.pipeline, catalogue.contents.presets)}, for ${conditions.round.name === 'custom' ? 'a custom round' : roundTitles[conditions.round.name]} at ${conditions.round.width}×${conditions.round.depth}`"
  >
    <template #actions>
      <CheckButton v-if="python.isUsed" as-export />
      <Button :icon="Download" :blocked="blocked" @click="saveArchive">Save archive</Button>
      <PathButton
        title="Export to folder"
        variant="primary"
        :icon="FolderOutput"
        :blocked="blocked"
        @choose="write"
      />
    </template>
    <EmptyState v-if="error" :icon="PackageX" title="There is nothing to export yet">
      {{ check.blocked ?? error }}
      <template #actions><Button @click="navigate('build')">Go to Build</Button></template>
    </EmptyState>
    <div v-else-if="plan" class="layout">
      <Panel flush>
        <Tabs v-model="tab" class="files" label="Files" :tabs="tabs">
          <template #actions><CopyButton :text="texts[tab]" label="Copy this file" /></template>
          <template #python><PythonCode :source="texts.python" /></template>
          <template #pipeline>
            <pre class="mono" tabindex="0">{{ texts.pipeline }}</pre>
          </template>
        </Tabs>
      </Panel>
      <div class="stack side">
        <Checklist :items="plan.checklist" :is-exporting="isExporting" />
        <VerifyPanel :blocked="blocked" :stamp="plan.stamp" :is-pending="isPending" />
        <SubmitPanel :plan="plan" />
      </div>
    </div>
    <Dialog :open="conflict !== null" title="Overwrite your edits?" @update:open="conflict = null">
      <p class="conflict">
        <code>{{ conflict?.folder }}</code> holds {{ conflict?.edited.join(', ') }}, which an export did not
        leave as it is now. Nothing has been written.
      </p>
      <template #actions>
        <Button @click="conflict = null">Keep my files</Button>
        <Button variant="danger" @click="write(conflict!.folder, true)">Overwrite</Button>
      </template>
    </Dialog>
  </Screen>
</template>

<style scoped>
.layout {
  display: grid;
  grid-template: minmax(0, 1fr) / minmax(0, 1fr) clamp(410px, 34%, 480px);
  gap: 12px;
  height: 100%;
}

.files {
  height: 100%;
}

pre {
  padding: 10px 16px;
  line-height: 19px;
}

.side {
  overflow-y: auto;
}

.side > * {
  flex: none;
}

.conflict {
  overflow-wrap: anywhere;
}
</style>
