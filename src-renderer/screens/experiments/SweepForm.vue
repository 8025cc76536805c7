<script setup lang="ts">
import { Play, Plus, X } from '@lucide/vue'
import { computed } from 'vue'
import { experimentLimits } from '#shared/api/experiments'
import type { SweepValue } from '#shared/api/studies'
import { messageOf } from '#shared/errors'
import { formatCount, formatInteger } from '#shared/format'
import { parseValues } from '#shared/values'

import Button from '../../components/Button.vue'
import Field from '../../components/Field.vue'
import Select from '../../components/Select.vue'
import { useCheck } from '../../stores/check'
import { useDocument } from '../../stores/document'
import { useJobs } from '../../stores/jobs'
import { useResult } from '../../stores/result'
import { isNumeric, suggestedValues, type Tunable } from './parameters'

const MOST_AXES = 3

const { tunables } = defineProps<{ tunables: Tunable[] }>()
const emit = defineEmits<{ started: [] }>()
const [result, check, jobs, document] = [useResult(), useCheck(), useJobs(), useDocument()]
const paths = document.field<string[]>('sweep.paths', [])
/** What the user has typed, by path. */
const typed = document.field<Record<string, string>>('sweep.values', {})

function read(tunable: Tunable, text: string): { values: SweepValue[]; fault: string | null } {
  try {
    const values = parseValues(text, tunable.declaration.kind === 'integer')
    const odd = isNumeric(tunable) ? values.find((value) => typeof value !== 'number') : undefined
    return { values, fault: odd === undefined ? null : `"${odd}" is not a number.` }
  } catch (error) {
    return { values: [], fault: messageOf(error) }
  }
}

const axes = computed(() => {
  const chosen = paths.value.flatMap((path) => tunables.filter((tunable) => tunable.path === path))
  return (chosen.length ? chosen : tunables.slice(0, 1)).map((tunable) => {
    const text = typed.value[tunable.path] ?? suggestedValues(tunable)
    return { ...tunable, text, ...read(tunable, text) }
  })
})
const used = computed(() => axes.value.map(({ path }) => path))
const unused = computed(() => tunables.filter(({ path }) => !used.value.includes(path)))
const count = computed(() => axes.value.reduce((product, { values }) => product * values.length, 1))
const blocked = computed(() => {
  const tooMany = count.value > experimentLimits.sweepPoints
  const limit = `A sweep has at most ${formatInteger(experimentLimits.sweepPoints)} points.`
  return check.blocked ?? axes.value.find(({ fault }) => fault)?.fault ?? (tooMany ? limit : null)
})

async function start(): Promise<void> {
  if (blocked.value) return
  await jobs.start('startSweep', {
    ...result.request,
    axes: axes.value.map(({ block, parameter, values }) => ({ block, parameter, values })),
  })
  emit('started')
}
</script>

<template>
  <form class="stack" @submit.prevent="start">
    <div v-for="(axis, index) in axes" :key="index" class="stack axis">
      <div class="row">
        <Field class="grow" :label="index ? `Parameter ${index + 1}` : 'Parameter'">
          <Select
            :model-value="axis.path"
            :options="
              tunables.map(({ path, title }) => ({
                value: path,
                label: title,
                disabled: path !== axis.path && used.includes(path),
              }))
            "
            @update:model-value="paths = used.with(index, $event!)"
          />
        </Field>
        <Button
          v-if="axes.length > 1"
          variant="ghost"
          :icon="X"
          label="Remove this parameter"
          @click="paths = used.toSpliced(index, 1)"
        />
      </div>
      <Field
        label="Values"
        :error="axis.fault"
        :hint="index ? undefined : 'A list such as 1, 2, 4, or a range: FROM:TO:COUNT or FROM:TO:COUNT:log.'"
      >
        <input
          class="input mono"
          spellcheck="false"
          :value="axis.text"
          :aria-invalid="axis.fault ? true : undefined"
          @input="typed = { ...typed, [axis.path]: ($event.target as HTMLInputElement).value }"
        />
      </Field>
    </div>
    <Button
      v-if="unused.length && axes.length < MOST_AXES"
      class="more"
      variant="ghost"
      small
      :icon="Plus"
      @click="paths = [...used, unused[0].path]"
      >Add a parameter</Button
    >
    <Button type="submit" variant="primary" :icon="Play" :blocked="blocked"
      >Sweep {{ count ? formatCount(count, 'point') : '' }}</Button
    >
  </form>
</template>

<style scoped>
.axis {
  gap: 8px;

  .row {
    align-items: end;
  }

  & + & {
    padding-top: 12px;
    border-top: 1px solid var(--border);
  }
}

.more {
  align-self: start;
}
</style>
