<!-- Asks for a folder, or a file for the engine. A browser cannot show the engine's disk, so there the path is typed. -->
<script setup lang="ts">
import { ref } from 'vue'
import type { FileKind } from '#shared/desktop'
import { files, isDesktop } from '../bridge'
import Button from './Button.vue'
import Dialog from './Dialog.vue'
import Field from './Field.vue'

defineOptions({ inheritAttrs: false })
const { kind = 'folder', newName } = defineProps<{
  kind?: 'folder' | FileKind
  title: string
  /** Asks where to write a file, and offers this name. */
  newName?: string
}>()
const emit = defineEmits<{ choose: [path: string] }>()
const isAsking = ref(false)
const typed = ref('')

async function ask(): Promise<void> {
  isAsking.value = !isDesktop
  if (!isDesktop) return
  const path = await (kind === 'folder'
    ? files.chooseFolder()
    : newName
      ? files.chooseNewFile(kind, newName)
      : files.chooseFile(kind))
  if (path) emit('choose', path)
}

function submit(): void {
  if (!typed.value.trim()) return
  isAsking.value = false
  emit('choose', typed.value.trim())
}
</script>

<template>
  <Button v-bind="$attrs" @click="ask">{{ title }}…</Button>
  <Dialog v-model:open="isAsking" :title="title">
    <Field
      :label="kind === 'folder' ? 'Folder' : 'File'"
      hint="A path on the machine that runs whetstone serve."
    >
      <input v-model="typed" class="input mono" spellcheck="false" @keydown.enter.prevent="submit" />
    </Field>
    <template #actions>
      <Button @click="isAsking = false">Cancel</Button>
      <Button variant="primary" :blocked="typed.trim() ? null : 'Type a path.'" @click="submit">{{
        title
      }}</Button>
    </template>
  </Dialog>
</template>
