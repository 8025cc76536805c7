<!-- Help starts with what a thing does for error and cost, so its first sentence stands out, or stands alone. -->
<script setup lang="ts">
import { computed } from 'vue'

const { text } = defineProps<{ text: string; brief?: boolean }>()
const sentences = computed(() => text.split(/(?<=\.) (?=\p{Lu})/u))
</script>

<template>
  <p v-if="brief" class="muted">{{ sentences[0] }}</p>
  <p v-else>
    {{ sentences[0] }} <span class="muted">{{ sentences.slice(1).join(' ') }}</span>
  </p>
</template>
