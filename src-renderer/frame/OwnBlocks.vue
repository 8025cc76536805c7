<script setup lang="ts">
import { FileCode, Folder, FolderOpen, ShieldPlus } from '@lucide/vue'
import { computed, ref } from 'vue'
import { messageOf } from '#shared/errors'
import { api, files, isDesktop } from '../bridge'
import Button from '../components/Button.vue'
import Callout from '../components/Callout.vue'
import CopyButton from '../components/CopyButton.vue'
import Dialog from '../components/Dialog.vue'
import Field from '../components/Field.vue'
import Select from '../components/Select.vue'
import ShellCommand from '../components/ShellCommand.vue'
import { useAnswer } from '../stores/answer'
import { useCatalogue } from '../stores/catalogue'
import { overlays } from '../stores/overlays'
import { fileName } from './labels'

const catalogue = useCatalogue()
const changes = ref(0)
const { answer: folders, error } = useAnswer(
  () => [changes.value, catalogue.contents.blocks.length, catalogue.contents.faults],
  () => api.listBlockFolders({}),
)
const [name, chosenFolder] = [ref(''), ref<string>()]
const paths = computed(() => folders.value?.map(({ path }) => path) ?? [])
const folder = computed(() => paths.value.find((path) => path === chosenFolder.value) ?? paths.value[0])
const outcome = ref<{ path?: string; fault?: string }>({})

async function create(): Promise<void> {
  outcome.value = await api
    .newBlock({ name: name.value.trim(), folder: folder.value })
    .catch((error) => ({ fault: messageOf(error) }))
  if (outcome.value.path) name.value = ''
  changes.value++
}

async function trust(): Promise<void> {
  chosenFolder.value = (await files.trustFolder()) ?? chosenFolder.value
  changes.value++
}

async function distrust(path: string): Promise<void> {
  await api.distrustFolder({ folder: path })
  changes.value++
}
</script>

<template>
  <Dialog v-model:open="overlays.ownBlocks" title="Your own blocks" :width="600">
    <div class="stack">
      <p class="muted">
        A block is one TypeScript file. It loads again each time you save it, and gets the meter, every back
        end and the Python export.
      </p>
      <form class="row" @submit.prevent="create">
        <Field class="grow" label="Name">
          <input v-model="name" class="input mono" placeholder="my-correction" spellcheck="false" />
        </Field>
        <Field v-if="paths.length > 1" class="grow" label="Folder">
          <Select
            :model-value="folder"
            :options="paths.map((path) => ({ value: path, label: path }))"
            @update:model-value="chosenFolder = $event"
          />
        </Field>
        <Button type="submit" variant="primary" :blocked="name.trim() ? null : 'Type a name.'"
          >New block</Button
        >
      </form>
      <Callout v-if="outcome.fault ?? error" tone="danger" role="alert">{{ outcome.fault ?? error }}</Callout>
      <Callout v-else-if="outcome.path" tone="good" role="status">
        <code>{{ fileName(outcome.path) }}</code> is in the library. Open it in your editor, and make it
        yours.
      </Callout>

      <h3 class="eyebrow">Trusted folders</h3>
      <section v-for="{ path, isHome, files: blocks } in folders" :key="path" :aria-label="path">
        <div class="row">
          <Folder :size="15" class="muted" aria-hidden="true" />
          <strong class="grow truncate">{{ path }}</strong>
          <span v-if="isHome" class="small muted">Always trusted</span>
          <Button v-else variant="ghost" small @click="distrust(path)">Stop trusting</Button>
        </div>
        <div v-for="file in blocks" :key="file" class="row file">
          <FileCode :size="15" class="muted" aria-hidden="true" />
          <code class="grow truncate">{{ fileName(file) }}</code>
          <CopyButton :text="file" label="Copy its path" />
          <Button
            v-if="isDesktop"
            variant="ghost"
            small
            :icon="FolderOpen"
            label="Show in its folder"
            @click="files.reveal(file)"
          />
        </div>
        <p v-if="blocks.length === 0" class="row file small muted">No blocks yet</p>
      </section>
      <Button v-if="isDesktop" class="trust" :icon="ShieldPlus" @click="trust">Trust a folder…</Button>
      <template v-else>
        <p class="muted">A block runs with your rights, so a browser cannot add a folder. In a shell:</p>
        <ShellCommand command="whetstone trust FOLDER" />
      </template>
    </div>
  </Dialog>
</template>

<style scoped>
form {
  align-items: end;
}

h3 {
  margin-top: 8px;
}

section {
  padding: 4px 6px 4px 10px;
  border: 1px solid var(--border);
  border-radius: var(--radius);

  > .row {
    min-height: var(--control);
  }

  span {
    padding-right: 6px;
  }
}

.file {
  padding-left: 23px;
}

.trust {
  align-self: start;
}
</style>
