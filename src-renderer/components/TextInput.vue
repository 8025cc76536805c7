<!-- Text that is committed on Enter or on leaving. What was typed stays until the value itself changes.
  `multiline` takes Enter as a new line. `wraps` only shows a long line whole. -->
<script setup lang="ts">
import { ref, watch } from 'vue'

const { modelValue = '' } = defineProps<{ modelValue?: string; multiline?: boolean; wraps?: boolean }>()
const emit = defineEmits<{ 'update:modelValue': [text: string] }>()
const typed = ref(modelValue)

function commit(): void {
  if (typed.value.trim() !== modelValue) emit('update:modelValue', typed.value.trim())
}

watch(
  () => modelValue,
  (text) => (typed.value = text),
)
</script>

<template>
  <textarea v-if="multiline" v-model="typed" class="input" @change="commit" />
  <textarea
    v-else-if="wraps"
    v-model="typed"
    class="input"
    @change="commit"
    @keydown.enter.exact.prevent="commit"
  />
  <input v-else v-model="typed" class="input" @change="commit" />
</template>
