/** Whatever is deleted is named, and can be brought back. */
import type { Deletion } from '#shared/api/workspace'
import { api } from '../bridge'
import { toast, withdraw } from './toasts'

const deleted = (label: string): string => `Deleted ${label}.`

/** By default the latest. Lists hear of it through the engine's `runs` event. */
export async function undoDeletion(id?: number): Promise<void> {
  const { label } = await api.undoDeletion({ id })
  withdraw(deleted(label))
  toast(`Brought back ${label}.`, { tone: 'good' })
}

/** Takes what a method that deletes gave. */
export function offerUndo({ id, label }: Deletion): void {
  toast(deleted(label), { action: { title: 'Undo', run: () => undoDeletion(id) } })
}
