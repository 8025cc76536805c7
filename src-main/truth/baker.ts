import type { Mlp } from '#shared/contest/seeds'
import type { TruthMethod } from '#shared/contest/truth'
import type { BackendName } from '../backends/backend'
import type { TaskRunner } from '../runtime/tasks/index'
import type { Store } from '../store/store'

/** What the bake of one MLP is given. */
export interface Baker {
  store: Store
  runner: TaskRunner
  isLocal: boolean
  backend: BackendName
  method?: TruthMethod
  signal: AbortSignal
  /** How many workers this MLP may keep busy just now. */
  share(): number
  /** In forward passes. What is left is an estimate. */
  report(mlp: Mlp, done: number, left: number): void
}
