<script setup lang="ts">
import Prism from 'prismjs'
import 'prismjs/components/prism-python'
import { computed, h, type VNodeChild } from 'vue'

const props = defineProps<{ source: string }>()

/** Builds elements from tokens, so that the source never passes through HTML. */
function render(stream: Prism.TokenStream): VNodeChild {
  if (typeof stream === 'string') return stream
  if (Array.isArray(stream)) return stream.map(render)
  const isPlain = stream.type === 'punctuation' || stream.type === 'operator'
  return isPlain ? render(stream.content) : h('span', { class: stream.type }, [render(stream.content)])
}

const Highlighted = (): VNodeChild => render(Prism.tokenize(props.source, Prism.languages.python))
const lineNumbers = computed(() =>
  props.source
    .trimEnd()
    .split('\n')
    .map((_line, index) => index + 1)
    .join('\n'),
)
</script>

<template>
  <div class="python mono" tabindex="0" role="group" aria-label="Python source">
    <slot name="margin" />
    <pre class="lines" aria-hidden="true">{{ lineNumbers }}</pre>
    <pre><code><Highlighted /></code></pre>
  </div>
</template>

<style scoped>
.python {
  display: flex;
  align-items: flex-start;
  height: 100%;
  padding: 10px 0;
  overflow: auto;
  --line: 19px;
  line-height: var(--line);

  pre {
    padding-right: 16px;
    font: inherit;
  }

  .lines {
    position: sticky;
    left: 0;
    min-width: 52px;
    flex: none;
    background: var(--surface);
    color: var(--text-muted);
    text-align: right;
    user-select: none;
  }
}

.python :deep(:is(.keyword, .decorator)) {
  color: var(--danger);
}

.python :deep(:is(.function, .class-name, .builtin)) {
  color: var(--accent);
}

.python :deep(:is(.string, .triple-quoted-string)) {
  color: var(--good);
}

.python :deep(:is(.number, .boolean)) {
  color: var(--warning);
}

.python :deep(.comment) {
  color: var(--text-muted);
}
</style>
