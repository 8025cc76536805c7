import type { Problem } from '#shared/pipeline/validate'
import { OUTPUT } from '../../editing/graph'
import { useDocument } from '../../stores/document'
import { navigate } from '../../stores/navigation'
import { focusField } from './inspector/focus'

/** Only a fault in a block that the output does not use leaves the score alone. */
export function toneOf(...problems: Problem[]): 'warning' | 'danger' {
  return problems.every(({ harmless, overLimit }) => harmless && !overLimit) ? 'warning' : 'danger'
}

/** Goes, from any screen, to the field that mends something. */
export async function visit(place: Pick<Problem, 'block' | 'parameter' | 'port'>): Promise<void> {
  navigate('build')
  useDocument().selection = [place.block ?? OUTPUT]
  await focusField(place)
}
