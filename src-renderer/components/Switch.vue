<script setup lang="ts">
const on = defineModel<boolean>()
</script>

<template>
  <input v-model="on" type="checkbox" role="switch" />
</template>

<style scoped>
input {
  flex: none;
  width: 30px;
  height: 18px;
  margin: 0;
  border-radius: 9px;
  outline-offset: 2px;
  background: radial-gradient(circle, var(--surface) 6px, transparent 7px) left / 18px no-repeat
    var(--text-muted);
  appearance: none;
  cursor: pointer;
  transition: background var(--quick);

  &:checked {
    background-color: var(--accent);
    background-position: right;
  }
}
</style>
