import type { Shape } from '#shared/contest/rounds'
import type { MlpChoice } from '#shared/contest/suite'
import type { TruthRequest } from '#shared/contest/truth'
import { mlpsLabel } from '../../frame/labels'
import { useConditions } from '../../stores/conditions'
import { toast } from '../../stores/toasts'
import { roundOfShape } from './suites'

/** Makes runs score on these MLPs. The round changes only if its shape must. */
export function scoreOn(shape: Shape, mlps: MlpChoice, truth: TruthRequest = { kind: 'fast' }): void {
  const conditions = useConditions()
  const isSameShape = shape.width === conditions.round.width && shape.depth === conditions.round.depth
  conditions.set({
    suite: { round: isSameShape ? conditions.current.suite.round : roundOfShape(shape), mlps },
    truth,
  })
  toast(`Runs now score on ${mlpsLabel(mlps).replace(/^All/, 'all')}.`)
}
