<script setup lang="ts">
import { Gavel } from '@lucide/vue'
import { computed, ref } from 'vue'
import { hasEnded } from '#shared/api/jobs'
import { conditionsSchema, type Run } from '#shared/api/runs'
import { UserError } from '#shared/errors'
import { api } from '../../bridge'
import { runLabel } from '../../charts/figures/parts'
import Button from '../../components/Button.vue'
import Field from '../../components/Field.vue'
import Popover from '../../components/Popover.vue'
import Select from '../../components/Select.vue'
import { useJobs } from '../../stores/jobs'
import { useSetting } from '../../stores/settings'

const LIMITS = [
  { value: 30, label: '30 seconds' },
  { value: 300, label: '5 minutes' },
  { value: 1800, label: '30 minutes' },
  { value: 28_800, label: '8 hours' },
]

/** The first is the baseline. */
const { runs, leaderId } = defineProps<{ runs: readonly Run[]; leaderId: number }>()
const emit = defineEmits<{ started: [decision: { jobId: number; runIds: number[] }] }>()
const jobs = useJobs()
const isOpen = ref(false)
const seconds = useSetting('compare.seconds', 300)
const chosenId = ref<number>()

const challengers = computed(() => runs.slice(1).filter(({ request }) => request))
const challenger = computed(
  () =>
    [chosenId.value, leaderId]
      .flatMap((wanted) => challengers.value.filter(({ id }) => id === wanted))
      .at(0) ?? challengers.value.at(0),
)
const blocked = computed(() => {
  const job = jobs.latest('decide')
  if (job && !hasEnded(job)) return 'A comparison is already being decided.'
  return runs[0].request && challenger.value
    ? null
    : 'Only runs that were made from pipelines can be run again.'
})

async function start(): Promise<void> {
  isOpen.value = false
  const [first, second] = await Promise.all(
    [runs[0], challenger.value!].map(async ({ id, name }) => {
      const { pipeline, doubt } = await api.pipelineOfRun({ id })
      if (doubt) throw new UserError(doubt)
      return { ...pipeline, name }
    }),
  )
  const runIds = runs.map(({ id }) => id)
  const jobId = await jobs.start('startDecide', {
    ...conditionsSchema.parse(runs[0].request),
    baseline: first,
    challenger: second,
    seconds: seconds.value,
  })
  if (jobId) emit('started', { jobId, runIds })
}
</script>

<template>
  <Popover v-model:open="isOpen" label="Run until decided" align="end">
    <template #trigger><Button :icon="Gavel" :blocked="blocked">Run until decided…</Button></template>
    <form class="stack" @submit.prevent="start">
      <p class="small muted">
        Adds MLPs, draws or truth, whichever narrows the interval most for the time, until the verdict is
        clear.
      </p>
      <Field label="Challenger">
        <Select
          :model-value="challenger?.id"
          :options="challengers.map((run) => ({ value: run.id, label: runLabel(run) }))"
          @update:model-value="chosenId = $event"
        />
      </Field>
      <Field label="Give up after"><Select v-model="seconds" :options="LIMITS" /></Field>
      <Button type="submit" variant="primary">Start</Button>
    </form>
  </Popover>
</template>
