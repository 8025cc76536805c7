<!-- A label around one control, with its hint or its fault beneath. -->
<script setup lang="ts">
defineProps<{ label: string; hint?: string; error?: string | null; inline?: boolean }>()
</script>

<template>
  <div class="field" :data-fault="error || undefined">
    <label :class="{ inline }">
      <span class="name">{{ label }}</span>
      <slot />
    </label>
    <p v-if="error" class="small error" role="alert">{{ error }}</p>
    <p v-else-if="hint" class="small muted">{{ hint }}</p>
  </div>
</template>

<style scoped>
.field,
label {
  display: flex;
  flex-direction: column;
  gap: 4px;
  min-width: 0;
}

.inline {
  flex-direction: row;
  align-items: center;
  justify-content: space-between;
  gap: 12px;
}

.name {
  font-weight: 500;
  white-space: nowrap;
}

.error {
  color: var(--danger);
}

[data-fault] :deep(.input) {
  border-color: var(--danger);
  outline-color: var(--danger);
}
</style>
