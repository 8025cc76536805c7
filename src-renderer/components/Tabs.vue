<!-- Each tab's content is the slot named by its value. `actions` sits at the right of the bar. -->
<script setup lang="ts" generic="Value extends string">
import { TabsContent, TabsList, TabsRoot, TabsTrigger } from 'reka-ui'
import Badge from './Badge.vue'

defineProps<{ label: string; tabs: readonly { value: Value; label: string; count?: number }[] }>()
const chosen = defineModel<Value>()
</script>

<template>
  <TabsRoot v-model="chosen" class="tabs">
    <div class="bar row">
      <TabsList as-child :aria-label="label"
        ><div class="list">
          <TabsTrigger v-for="tab in tabs" :key="tab.value" :value="tab.value" class="tab">
            {{ tab.label }}
            <Badge v-if="tab.count">{{ tab.count }}</Badge>
          </TabsTrigger>
        </div></TabsList
      >
      <slot name="actions" />
    </div>
    <TabsContent v-for="tab in tabs" :key="tab.value" :value="tab.value" class="content">
      <slot :name="tab.value" />
    </TabsContent>
  </TabsRoot>
</template>

<style scoped>
.tabs {
  display: flex;
  flex-direction: column;
  min-width: 0;
  min-height: 0;
}

.bar {
  flex: none;
  height: 37px;
  padding: 0 8px 0 4px;
  border-bottom: 1px solid var(--border);
}

.list {
  display: flex;
  align-self: stretch;
  margin-right: auto;
}

.bar :deep(.tab) {
  display: flex;
  align-items: center;
  gap: 6px;
  margin: 0 10px -1px;
  border-block: 2px solid transparent;
  color: var(--text-muted);
  font-weight: 500;
  white-space: nowrap;
}

.bar :deep(.tab:is(:hover, [data-state='active'])) {
  color: var(--text);
}

.bar :deep(.tab[data-state='active']) {
  border-bottom-color: var(--accent);
}

.tabs > :deep(.content) {
  flex: 1;
  min-height: 0;
  overflow: auto;
}
</style>
