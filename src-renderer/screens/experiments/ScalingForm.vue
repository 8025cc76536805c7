<script setup lang="ts">
import { Play } from '@lucide/vue'
import { computed } from 'vue'
import { dimensions, type Dimension } from '#shared/api/studies'
import { isFromFiles } from '#shared/contest/suite'
import { messageOf } from '#shared/errors'
import { formatCount } from '#shared/format'
import { parseSizes } from '#shared/values'
import Button from '../../components/Button.vue'
import Field from '../../components/Field.vue'
import { useCheck } from '../../stores/check'
import { useConditions } from '../../stores/conditions'
import { useDocument } from '../../stores/document'
import { useJobs } from '../../stores/jobs'
import { useResult } from '../../stores/result'

const LABELS = { width: 'Widths', depth: 'Depths' }

const emit = defineEmits<{ started: [] }>()
const [result, check, jobs, document, conditions] = [
  useResult(),
  useCheck(),
  useJobs(),
  useDocument(),
  useConditions(),
]
const typed = document.field<Record<Dimension, string>>('scaling.sizes', {
  width: '32, 64, 128, 256',
  depth: '',
})

const fields = computed(() =>
  dimensions.map((name) => {
    const text = typed.value[name]
    try {
      return { name, text, sizes: text.trim() ? parseSizes(name, text) : undefined, fault: null }
    } catch (error) {
      return { name, text, sizes: undefined, fault: messageOf(error) }
    }
  }),
)
const count = computed(() => fields.value.reduce((product, { sizes }) => product * (sizes?.length ?? 1), 1))
const blocked = computed(() => {
  if (isFromFiles(conditions.current.suite.mlps))
    return 'These MLPs have one shape. Choose some by their seed.'
  return (
    check.blocked ??
    fields.value.find(({ fault }) => fault)?.fault ??
    (count.value > 1 ? null : 'Give two sizes or more.')
  )
})

async function start(): Promise<void> {
  if (blocked.value) return
  const [width, depth] = fields.value.map(({ sizes }) => sizes)
  await jobs.start('startScale', { ...result.request, width, depth })
  emit('started')
}
</script>

<template>
  <form class="stack" @submit.prevent="start">
    <Field
      v-for="{ name, text, fault } in fields"
      :key="name"
      :label="LABELS[name]"
      :error="fault"
      :hint="
        name === 'depth' ? 'A list, or FROM:TO:COUNT:log. An empty one stays as the round has it.' : undefined
      "
    >
      <input
        class="input mono"
        spellcheck="false"
        :value="text"
        :placeholder="String(conditions.round[name])"
        :aria-invalid="fault ? true : undefined"
        @input="typed = { ...typed, [name]: ($event.target as HTMLInputElement).value }"
      />
    </Field>
    <Button type="submit" variant="primary" :icon="Play" :blocked="blocked"
      >Score {{ formatCount(count, 'shape') }}</Button
    >
  </form>
</template>
