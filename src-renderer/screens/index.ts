import { Workflow } from '@lucide/vue'
import { defineAsyncComponent, type Component } from 'vue'
import BuildScreen from './build/BuildScreen.vue'

interface Screen {
  title: string
  icon: Component
  view: Component
}

export const lazy = defineAsyncComponent

/** In the order of the rail. A screen stays alive while another is shown. */
export const screens = {
  build: { title: 'Build', icon: Workflow, view: BuildScreen },
  // inspect, network, runs, compare, experiments, data, export:
  // runs: { title: 'Runs', icon: List, view: lazy(() => import('./runs/RunsScreen.vue')) },
} satisfies Record<string, Screen>

export type ScreenId = keyof typeof screens
