<!-- The score as MSE × multiplier, with its interval and whatever a reader must know about it. -->
<script setup lang="ts">
import { computed } from 'vue'
import type { Notice, Score } from '#shared/contest/score-types'
import { formatCount, formatInterval, formatNumber, formatPercent } from '#shared/format'
import Callout from '../components/Callout.vue'
import Sentence from '../components/Sentence.vue'
import { toneIcons, type Tone } from '../components/tone'
import Quantity from './Quantity.vue'

const { score } = defineProps<{ score: Score }>()

const TONES: Record<Notice['kind'], Tone> = {
  failed: 'danger',
  unresolved: 'warning',
  fitted: 'warning',
  'one-draw': 'accent',
  report: 'accent',
  python: 'accent',
  dataset: 'accent',
  'truth-reused': 'good',
}

const failure = computed(() => score.notices.find(({ kind }) => kind === 'failed'))
const notices = computed(() => score.notices.filter((notice) => notice !== failure.value))

/** The score is a mean of products, which is the product of the means only if the multipliers agree. */
const sign = computed(() =>
  score.mlps.every(({ multiplier }) => multiplier === score.mlps[0].multiplier) ? '=' : '≈',
)
</script>

<template>
  <section class="summary" aria-label="Score">
    <Callout v-if="failure" class="failure" tone="danger"><Sentence :text="failure.message" /></Callout>
    <div class="equation">
      <div>
        <span class="eyebrow">Score</span>
        <Quantity class="score" data-testid="score" :value="score.correctedScore" />
      </div>
      <span class="sign muted">{{ sign }}</span>
      <div>
        <span class="eyebrow">MSE</span>
        <Quantity :value="score.correctedMse" />
      </div>
      <span class="sign muted">×</span>
      <div>
        <span class="eyebrow">Multiplier</span>
        <Quantity :value="score.multiplier" :format="(value) => formatNumber(value, 3)" />
      </div>
    </div>
    <dl class="facts small">
      <dt>95% interval</dt>
      <dd>
        <span class="number">{{ score.interval ? formatInterval(score.interval) : 'unknown' }}</span>
        {{ ' ' }}<span class="number muted">on {{ formatCount(score.mlps.length, 'MLP') }}</span>
      </dd>
      <dt data-tip="adjusted_final_layer_score, which includes the truth's own noise">Official score</dt>
      <dd><Quantity :value="score.officialScore" /></dd>
      <dt data-tip="The MSE that a perfect prediction would show against this truth">Noise floor</dt>
      <dd v-if="score.noiseFloor === null">unknown, so left in</dd>
      <dd v-else><Quantity :value="score.noiseFloor" /></dd>
      <dt>C/B</dt>
      <dd><Quantity :value="score.utilization" :format="formatPercent" /></dd>
    </dl>
    <ul v-if="notices.length" class="small">
      <li v-for="{ kind, message } in notices" :key="message">
        <component
          :is="toneIcons[TONES[kind]]"
          :size="14"
          :style="{ color: `var(--${TONES[kind]})` }"
          aria-hidden="true"
        />
        <Sentence :text="message" />
      </li>
    </ul>
  </section>
</template>

<style scoped>
.summary {
  display: flex;
  flex-wrap: wrap;
  align-content: start;
  align-items: center;
  gap: 10px 40px;
}

.failure {
  flex: 1 1 100%;
}

.equation {
  display: flex;
  align-items: last baseline;
  gap: 8px;
  font-size: 14px;

  div {
    display: flex;
    flex-direction: column;
  }

  .quantity {
    font-variant-numeric: normal;
  }
}

.score {
  font-size: 22px;
  font-weight: 600;
  letter-spacing: -0.02em;
  line-height: 1.2;
}

.facts {
  gap: 2px 12px;
}

ul {
  display: grid;
  flex: 1 1 240px;
  gap: 4px;
}

li {
  display: flex;
  gap: 6px;
  overflow-wrap: anywhere;

  svg {
    margin-top: 2px;
  }
}
</style>
