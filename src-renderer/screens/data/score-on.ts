import { rounds, type Shape } from '#shared/contest/rounds'
import type { MlpChoice, RoundChoice } from '#shared/contest/suite'
import type { TruthRequest } from '#shared/contest/truth'
import { mlpsLabel } from '../../frame/labels'
import { useConditions } from '../../stores/conditions'
import { toast } from '../../stores/toasts'

function roundOfShape({ width, depth }: Shape): RoundChoice {
  const own = Object.values(rounds).find((round) => round.width === width && round.depth === depth)
  return own && own.name !== 'custom' ? { round: own.name } : { width, depth }
}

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
