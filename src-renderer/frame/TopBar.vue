<script setup lang="ts">
import { ChevronDown, Play, Square } from '@lucide/vue'
import { formatCount } from '#shared/format'
import icon from '../../resources/icon.svg'
import { commandsNamed, runCommand } from '../commands/registry'
import Button from '../components/Button.vue'
import Menu from '../components/Menu.vue'
import Popover from '../components/Popover.vue'
import { useCheck } from '../stores/check'
import { useConditions } from '../stores/conditions'
import { useDocument } from '../stores/document'
import { useJobs } from '../stores/jobs'
import { overlays } from '../stores/overlays'
import BudgetMeter from './BudgetMeter.vue'
import ConditionsForm from './ConditionsForm.vue'
import { mlpsLabel, roundTitles } from './labels'

const [check, conditions, document, jobs] = [useCheck(), useConditions(), useDocument(), useJobs()]
</script>

<template>
  <header class="row">
    <img :src="icon" alt="Whetstone" />
    <Menu :actions="commandsNamed('new', 'presets', 'open', 'save', 'save-as')">
      <button class="chooser">
        <span class="visually-hidden">Pipeline:</span>
        <strong class="truncate">{{ document.pipeline.name || 'untitled' }}</strong>
        <span class="truncate small muted"
          >{{ formatCount(document.blocks.size, 'block') }}{{ document.isEdited ? ', edited' : '' }}</span
        >
        <ChevronDown :size="14" class="muted" aria-hidden="true" />
      </button>
    </Menu>
    <Popover v-model:open="overlays.conditions" label="Round, MLPs and truth" :width="380">
      <template #trigger>
        <button class="chooser">
          <span class="visually-hidden">Round:</span>
          <strong class="truncate">
            {{ roundTitles[conditions.round.name] }}
            <span class="shape muted">{{ conditions.round.width }}×{{ conditions.round.depth }}</span>
          </strong>
          <span class="truncate small muted">{{ mlpsLabel(conditions.current.suite.mlps) }}</span>
          <ChevronDown :size="14" class="muted" aria-hidden="true" />
        </button>
      </template>
      <ConditionsForm />
    </Popover>
    <BudgetMeter class="budget" />
    <Button
      :icon="Square"
      label="Stop the job under way"
      keys="Mod+."
      :blocked="jobs.current ? null : 'Nothing is running.'"
      @click="runCommand('stop')"
    >
      Stop
    </Button>
    <Button
      variant="primary"
      class="run"
      :icon="Play"
      :label="jobs.current ? 'Add a run to the queue' : 'Score this pipeline and keep the run'"
      keys="Mod+Enter"
      :blocked="check.blocked"
      @click="runCommand('run')"
    >
      Run
    </Button>
  </header>
</template>

<style scoped>
header {
  --control: 32px;
  padding-right: 12px;
  border-bottom: 1px solid var(--border);
}

img {
  width: 32px;
  margin: 0 22px 0 20px;
}

.chooser {
  display: grid;
  flex: none;
  grid-template-columns: minmax(0, 1fr) auto;
  align-items: center;
  column-gap: 8px;
  width: clamp(156px, 13vw, 200px);
  padding: 3px 8px 3px 10px;
  border: 1px solid var(--border);
  border-radius: var(--radius);
  line-height: 1.3;

  &:is(:hover, [data-state='open']) {
    background: var(--hover);
  }

  svg {
    grid-area: 1 / 2 / 3;
  }
}

.shape {
  font-weight: 400;
}

.budget {
  flex: 1;
  max-width: 760px;
  margin: 0 auto;
  padding: 0 20px 0 8px;
}

header > .run {
  padding: 0 16px 0 14px;
}
</style>
