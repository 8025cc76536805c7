<!-- Rehearses the pipeline as the grader runs it, and offers to install what that needs. -->
<script setup lang="ts">
import { ShieldCheck } from '@lucide/vue'
import { api } from '../../../bridge'
import Button from '../../../components/Button.vue'
import { useCheck } from '../../../stores/check'
import { usePython } from '../../../stores/python'
import { toast } from '../../../stores/toasts'

const { asExport } = defineProps<{ asExport?: boolean }>()
const [check, python] = [useCheck(), usePython()]

async function rehearse(): Promise<void> {
  if (await api.hasGrader({})) await python.rehearse({ asExport })
  else
    toast(
      "This needs flopscope's client and server. Whetstone can put them in a virtual environment of its own.",
      {
        action: { title: 'Install and check', run: () => python.rehearse({ asExport, install: true }) },
      },
    )
}
</script>

<template>
  <Button :icon="ShieldCheck" :blocked="check.blocked" data-tip="Would the grader fail it?" @click="rehearse"
    >Check</Button
  >
</template>
