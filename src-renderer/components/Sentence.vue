<!-- Text in which no line breaks at the minus sign of an exponent. -->
<script setup lang="ts">
import { splitAtExponents } from './exponents'

defineProps<{ text: string }>()
</script>

<template>
  <span
    ><span v-for="(part, index) in splitAtExponents(text)" :key="index" :class="{ whole: index % 2 }">{{
      part
    }}</span></span
  >
</template>

<style scoped>
.whole {
  white-space: nowrap;
}
</style>
