import {
  Database,
  Package,
  FlaskConical,
  GitCompareArrows,
  Microscope,
  NotebookPen,
  ScanSearch,
  Workflow,
} from '@lucide/vue'
import { defineAsyncComponent as lazy, type Component } from 'vue'
import BuildScreen from './build/BuildScreen.vue'

interface Screen {
  title: string
  icon: Component
  view: Component
}

/** In the order of the rail. A screen stays alive while another is shown. */
export const screens = {
  build: { title: 'Build', icon: Workflow, view: BuildScreen },
  inspect: { title: 'Inspect', icon: ScanSearch, view: lazy(() => import('./inspect/InspectScreen.vue')) },
  network: { title: 'Network', icon: Microscope, view: lazy(() => import('./network/NetworkScreen.vue')) },
  runs: { title: 'Runs', icon: NotebookPen, view: lazy(() => import('./runs/RunsScreen.vue')) },
  compare: {
    title: 'Compare',
    icon: GitCompareArrows,
    view: lazy(() => import('./compare/CompareScreen.vue')),
  },
  experiments: {
    title: 'Experiments',
    icon: FlaskConical,
    view: lazy(() => import('./experiments/ExperimentsScreen.vue')),
  },
  data: { title: 'Data', icon: Database, view: lazy(() => import('./data/DataScreen.vue')) },
  export: { title: 'Export', icon: Package, view: lazy(() => import('./export/ExportScreen.vue')) },
} satisfies Record<string, Screen>

export type ScreenId = keyof typeof screens
