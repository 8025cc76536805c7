<script setup lang="ts">
import CopyButton from './CopyButton.vue'

defineProps<{ command: string }>()
</script>

<template>
  <div class="command">
    <code class="grow"
      ><template v-for="(word, index) in command.split(' ')" :key="index"
        >{{ index ? ' ' : '' }}<span>{{ word }}</span></template
      ></code
    >
    <CopyButton :text="command" :label="`Copy ${command.split(' ', 2).join(' ')}`" />
  </div>
</template>

<style scoped>
.command {
  display: flex;
  align-items: flex-start;
  gap: 4px;
  padding: 3px 3px 3px 10px;
  border-radius: var(--radius);
  background: var(--surface-sunken);
}

code {
  padding: 3px 0;
}

/* An option moves to the next line whole, and is not broken at its hyphens. */
span {
  display: inline-block;
  overflow-wrap: anywhere;
}
</style>
