import type { TaskInput } from '../../runtime/tasks/index'
import { pointsIn } from '../tally'

/** How many forward passes of ground truth a task makes. */
export function forwardsIn(name: string, input: unknown): number {
  if (name === 'truthOfficial') return (input as TaskInput<'truthOfficial'>).samples
  if (name !== 'truthPiece') return 0
  const { mlp, piece } = input as TaskInput<'truthPiece'>
  return pointsIn(mlp, piece.bases)
}
