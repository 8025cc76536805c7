<!-- One line of a list of things to tick. What the slot holds stands at its right. -->
<script setup lang="ts">
defineProps<{ label?: string; isOn: boolean; isMixed?: boolean }>()
defineEmits<{ toggle: [] }>()
</script>

<template>
  <label class="row">
    <input type="checkbox" :checked="isOn" :indeterminate="isMixed" @change="$emit('toggle')" />
    <span class="grow truncate" :title="label">{{ label }}</span>
    <slot />
  </label>
</template>

<style scoped>
label {
  min-height: 26px;
}

input {
  margin: 0;
}
</style>
