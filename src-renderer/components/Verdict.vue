<!-- The outcome of a paired comparison, in words. -->
<script setup lang="ts">
import { CircleAlert, CircleHelp, Equal, TrendingDown, TrendingUp, TriangleAlert } from '@lucide/vue'
import type { Pairing } from '#shared/contest/pairing'
import Sentence from './Sentence.vue'

defineProps<{ pairing: Pick<Pairing, 'outcome' | 'verdict'> }>()

const OUTCOMES = {
  better: { icon: TrendingDown, tone: 'good' },
  worse: { icon: TrendingUp, tone: 'danger' },
  same: { icon: Equal, tone: 'accent' },
  'too-close': { icon: CircleHelp, tone: 'warning' },
  unresolved: { icon: CircleHelp, tone: 'warning' },
  failed: { icon: CircleAlert, tone: 'danger' },
  fitted: { icon: TriangleAlert, tone: 'warning' },
  disputed: { icon: TriangleAlert, tone: 'warning' },
}
</script>

<template>
  <div class="verdict row">
    <span
      class="mark"
      :style="{
        color: `var(--${OUTCOMES[pairing.outcome].tone})`,
        background: `var(--${OUTCOMES[pairing.outcome].tone}-soft)`,
      }"
    >
      <component :is="OUTCOMES[pairing.outcome].icon" :size="18" aria-hidden="true" />
    </span>
    <p class="grow" data-testid="verdict" role="status"><Sentence :text="pairing.verdict" /></p>
    <slot />
  </div>
</template>

<style scoped>
.verdict {
  gap: 12px;
}

.mark {
  display: grid;
  flex: none;
  place-items: center;
  width: 32px;
  height: 32px;
  border-radius: 50%;
}

p {
  font-size: 15px;
  font-weight: 550;
  letter-spacing: -0.005em;
  overflow-wrap: anywhere;
}
</style>
