<!-- A search box over a list: type, move with the arrows, and press Enter. -->
<script setup lang="ts" generic="Item extends { title: string }">
import { Search } from '@lucide/vue'
import { computed, ref, useId, useTemplateRef, watch } from 'vue'
import { search } from './search'

const props = defineProps<{
  label: string
  items: readonly Item[]
  /** More words to find an item by. */
  describe?: (item: Item) => string
}>()
const emit = defineEmits<{ pick: [item: Item] }>()
const id = useId()
const list = useTemplateRef('list')
const query = ref('')
const cursor = ref(0)
const found = computed(() => search(props.items, query.value, props.describe))
const active = computed(() => found.value.at(cursor.value))

function move(steps: number): void {
  cursor.value = (cursor.value + steps + found.value.length) % found.value.length || 0
  list.value?.children[cursor.value]?.scrollIntoView({ block: 'nearest' })
}

watch(query, () => move(-cursor.value))
</script>

<template>
  <div class="picker">
    <label class="row">
      <Search :size="16" class="muted" aria-hidden="true" />
      <input
        v-model="query"
        class="grow"
        role="combobox"
        autocomplete="off"
        spellcheck="false"
        :aria-expanded="found.length > 0"
        :aria-label="label"
        :placeholder="label"
        :aria-controls="id"
        :aria-activedescendant="active && `${id}-${cursor}`"
        @keydown.down.prevent="move(1)"
        @keydown.up.prevent="move(-1)"
        @keydown.enter.exact.prevent="active && emit('pick', active)"
      />
    </label>
    <ul v-show="active" :id="id" ref="list" role="listbox" :aria-label="label">
      <li
        v-for="(item, index) in found"
        :id="`${id}-${index}`"
        :key="index"
        class="option"
        role="option"
        :aria-selected="index === cursor"
        :data-highlighted="index === cursor ? '' : undefined"
        @pointermove="cursor = index"
        @click="emit('pick', item)"
      >
        <slot :item="item" />
      </li>
    </ul>
    <slot v-if="active" name="preview" :item="active" />
    <p v-else class="none muted">Nothing matches.</p>
  </div>
</template>

<style scoped>
.picker {
  display: flex;
  flex-direction: column;
  min-height: 0;
}

label {
  flex: none;
  padding: 0 12px;
  border-bottom: 1px solid var(--border);
}

input {
  height: 42px;
  border: 0;
  outline: none;
  background: none;
  font-size: 14px;

  &::placeholder {
    color: var(--text-muted);
  }
}

ul {
  max-height: var(--list-height, 380px);
  padding: 4px;
  overflow: auto;
  scroll-padding: 4px;
}

.option {
  min-height: 30px;

  &[data-highlighted] {
    background: var(--accent-soft);
  }
}

.none {
  padding: 16px;
  text-align: center;
}
</style>
