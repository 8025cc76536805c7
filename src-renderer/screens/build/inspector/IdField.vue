<script setup lang="ts">
import { ref } from 'vue'
import { messageOf } from '#shared/errors'
import Field from '../../../components/Field.vue'
import TextInput from '../../../components/TextInput.vue'
import { renameBlock } from '../../../editing/edits'
import { useDocument } from '../../../stores/document'

const { id } = defineProps<{ id: string }>()
const document = useDocument()
const fault = ref<string | null>(null)

function rename(to: string): void {
  fault.value = null
  if (to === id) return
  try {
    document.edit(renameBlock(document.pipeline, id, to))
    if (document.selection.length === 0) document.selection = [to]
  } catch (error) {
    fault.value = messageOf(error)
  }
}
</script>

<template>
  <Field label="Id" inline :error="fault">
    <TextInput
      class="mono id"
      spellcheck="false"
      data-tip="Its name in the pipeline file, in sweeps, and after --set"
      :aria-invalid="fault ? true : undefined"
      :model-value="id"
      @update:model-value="rename"
    />
  </Field>
</template>

<style scoped>
.id {
  width: 75%;
}
</style>
