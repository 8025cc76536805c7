/** Files of a user's own networks. */
import type { Layout } from '../contest/seeds'
import { weightsFileSchema, type WeightsFile } from '../contest/suite'
import type { Started } from './job'
import { noInput, returning } from './method'

export interface NetworksEntry {
  /** For a suite of the kind `weights`. It has a layout only where the user gave one. */
  file: WeightsFile
  width: number
  depth: number
  count: number
  layout: Layout
}

export const weightsMethods = {
  /** Newest first. Scoring on a file lists it too. */
  listWeights: returning<NetworksEntry[]>()(noInput),
  /** Checks the file and lists it. With no entry, it does not show its layout: ask the user, and give that. */
  startOpenWeights:
    returning<Started<'weights', { path: string; entry: NetworksEntry | null }>>()(weightsFileSchema),
  /** Takes it off the list, and leaves the file and its truth alone. */
  forgetWeights: returning<null>()(weightsFileSchema.pick({ path: true })),
}
