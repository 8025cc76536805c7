<!-- Writes values of the pipeline in the editor, for the whole suite, to an .npz. -->
<script setup lang="ts">
import { FileDown } from '@lucide/vue'
import { computed, ref } from 'vue'
import { DUMP_EXTRAS } from '#shared/api/values'
import { describeMlps } from '#shared/contest/suite'
import { formatBytes } from '#shared/format'
import { splitValues } from '#shared/pipeline/value-list'
import { api } from '../../bridge'
import Button from '../../components/Button.vue'
import Callout from '../../components/Callout.vue'
import Dialog from '../../components/Dialog.vue'
import Field from '../../components/Field.vue'
import JobStatus from '../../components/JobStatus.vue'
import PathButton from '../../components/PathButton.vue'
import { useAnswer } from '../../stores/answer'
import { useCheck } from '../../stores/check'
import { useConditions } from '../../stores/conditions'
import { useDocument } from '../../stores/document'
import { useJobs } from '../../stores/jobs'

const [document, conditions, check, jobs] = [useDocument(), useConditions(), useCheck(), useJobs()]
const isOpen = ref(false)
const ticked = document.field<string[]>('dump.values', ['truth'])
const formulas = document.field('dump.formulas', '')

const listed = useAnswer(
  () => (isOpen.value ? { pipeline: document.pipeline, round: conditions.current.suite.round } : null),
  api.listValues,
)
const choices = computed(() => [
  ...Object.entries(DUMP_EXTRAS).map(([name, meaning]) => ({ name, meaning, size: '' })),
  ...(listed.answer.value ?? []).map(({ name, meaning, shape }) => ({
    name,
    meaning,
    size: shape.join('×'),
  })),
])
const job = computed(() => jobs.own('dump').at(-1))

async function write(output: string): Promise<void> {
  const names = choices.value.map(({ name }) => name).filter((name) => ticked.value.includes(name))
  const values = [...names, ...splitValues(formulas.value)]
  await jobs.start('startDump', { ...conditions.current, pipeline: document.pipeline, values, output })
}
</script>

<template>
  <Button :icon="FileDown" :blocked="check.blocked" @click="isOpen = true">Dump…</Button>
  <Dialog v-model:open="isOpen" :title="`Dump ${document.pipeline.name}`" :width="620">
    <div class="stack">
      <p class="muted">
        The predictions of the pipeline in the editor on {{ describeMlps(conditions.current.suite.mlps) }},
        with these values, for numpy.
      </p>
      <div class="choices">
        <label v-for="{ name, meaning, size } in choices" :key="name" class="row" :data-tip="meaning">
          <input v-model="ticked" type="checkbox" :value="name" />
          <span class="truncate">{{ name }}</span>
          <span class="small muted">{{ size }}</span>
        </label>
      </div>
      <Field label="Formulas" hint="One on each line, such as spread=cs(covariance^2)">
        <textarea v-model="formulas" class="input mono" rows="2" spellcheck="false" />
      </Field>
      <JobStatus :job="job" />
      <Callout v-if="job?.result" :tone="job.result.failed.length ? 'warning' : 'good'" role="status">
        Wrote {{ job.result.path }} ({{ formatBytes(job.result.bytes) }}).
        <template v-if="job.result.failed.length">
          These failed: {{ job.result.failed.map(({ name }) => name).join(', ') }}.
        </template>
      </Callout>
    </div>
    <template #actions>
      <PathButton
        title="Write"
        kind="arrays"
        variant="primary"
        new-name="values.npz"
        :blocked="listed.error.value ?? (listed.isPending.value ? 'The values are being listed.' : null)"
        @choose="write"
      />
    </template>
  </Dialog>
</template>

<style scoped>
.choices {
  display: grid;
  grid-template-columns: repeat(2, minmax(0, 1fr));
  gap: 4px 16px;
}
</style>
