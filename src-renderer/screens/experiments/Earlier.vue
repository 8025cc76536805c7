<!-- The earlier experiments of one kind, to choose from. -->
<script setup lang="ts">
import { formatWhen } from '../../frame/when'

defineProps<{
  title: string
  items: { id: number; title: string; pipeline: string; createdAt: string; tip?: string }[]
  shownId: number | null | undefined
}>()
defineEmits<{ choose: [id: number] }>()
</script>

<template>
  <section v-if="items.length" :aria-label="title">
    <h2 class="eyebrow">{{ title }}</h2>
    <ul>
      <li v-for="item in items" :key="item.id" class="row">
        <button
          class="option grow"
          :aria-current="item.id === shownId"
          :data-tip="item.tip"
          data-tip-side="right"
          @click="$emit('choose', item.id)"
        >
          <span class="grow">
            <span class="truncate">{{ item.title }}</span>
            <span class="truncate small muted">{{ item.pipeline }}, {{ formatWhen(item.createdAt) }}</span>
          </span>
        </button>
        <slot :id="item.id" />
      </li>
    </ul>
  </section>
</template>

<style scoped>
ul {
  margin: 6px -8px 0;
}

li {
  gap: 2px;

  .truncate {
    display: block;
  }
}

[aria-current='true'] {
  background: var(--accent-soft);
}
</style>
