<!-- Text that is committed on Enter or on leaving. What was typed stays until the value itself changes. -->
<script setup lang="ts">
import { ref, watch } from 'vue'

const { modelValue = '' } = defineProps<{ modelValue?: string; multiline?: boolean }>()
const emit = defineEmits<{ 'update:modelValue': [text: string] }>()
const typed = ref(modelValue)

const commit = (): void => emit('update:modelValue', typed.value.trim())
watch(
  () => modelValue,
  (text) => (typed.value = text),
)
</script>

<template>
  <textarea v-if="multiline" v-model="typed" class="input" @change="commit" />
  <input v-else v-model="typed" class="input" @change="commit" />
</template>
