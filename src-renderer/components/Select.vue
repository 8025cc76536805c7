<script setup lang="ts" generic="Value extends string | number">
defineProps<{ options: readonly { value: Value; label: string; disabled?: boolean }[] }>()
const value = defineModel<Value>()
</script>

<template>
  <select v-model="value" class="input">
    <option v-for="option in options" :key="option.value" :value="option.value" :disabled="option.disabled">
      {{ option.label }}
    </option>
  </select>
</template>

<style scoped>
select {
  padding-right: 26px;
  background:
    linear-gradient(45deg, transparent 50%, var(--text-muted) 50%) right 13px center / 4px 4px no-repeat,
    linear-gradient(-45deg, transparent 50%, var(--text-muted) 50%) right 9px center / 4px 4px no-repeat,
    var(--surface);
  text-overflow: ellipsis;
  appearance: none;
  cursor: pointer;
}
</style>
