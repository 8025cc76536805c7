import { clamp } from '@vueuse/core'
import type { ParameterDeclaration } from '#shared/blocks/declaration'

export interface Slider {
  /** Its positions are the whole numbers from 0 to this. */
  steps: number
  valueAt: (position: number) => number
  positionOf: (value: number) => number
}

const STEPS = 400

/** A slider over a parameter's useful range, where it has one. It lands on round, valid numbers. */
export function sliderFor({
  kind,
  range,
  minimum,
  maximum,
  multipleOf,
  scale,
}: ParameterDeclaration): Slider | undefined {
  const [low, high] = range ?? [minimum, maximum]
  if (low === undefined || high === undefined || high <= low || high >= Number.MAX_SAFE_INTEGER)
    return undefined
  const isLog = scale === 'log' && low > 0
  const grain = multipleOf ?? (kind === 'integer' ? 1 : undefined)
  const steps = grain && !isLog ? Math.min(STEPS, Math.ceil((high - low) / grain)) : STEPS

  function valueAt(position: number): number {
    const along = position / steps
    const exact = isLog
      ? Number((low! * (high! / low!) ** along).toPrecision(3))
      : low! + (high! - low!) * along
    const unit = grain ?? (isLog ? undefined : 10 ** Math.floor(Math.log10((high! - low!) / steps)))
    if (!unit) return clamp(exact, low!, high!)
    const units = Math.min(
      Math.floor(high! / unit + 1e-9),
      Math.max(Math.ceil(low! / unit - 1e-9), Math.round(exact / unit)),
    )
    return Number((units * unit).toPrecision(12))
  }

  function positionOf(value: number): number {
    const within = clamp(value, low!, high!)
    const along = isLog ? Math.log(within / low!) / Math.log(high! / low!) : (within - low!) / (high! - low!)
    return Math.round(along * steps)
  }

  return { steps, valueAt, positionOf }
}
