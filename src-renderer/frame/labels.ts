import type { Conditions } from '#shared/api/runs'
import type { Round } from '#shared/contest/rounds'
import { describeMlps, type MlpChoice } from '#shared/contest/suite'
import { formatCount, formatScientific } from '#shared/format'

export const roundTitles: Record<Round['name'], string> = {
  warmup: 'Warm-up',
  phase1: 'Phase 1',
  phase2: 'Phase 2',
  custom: 'Custom',
}

/** A run's `roundLabel`, with a contest round under its title. */
export function roundTitle(label: string): string {
  return label.replace(/warmup|phase\d/, (name) => roundTitles[name as Round['name']])
}

export function fileName(path: string): string {
  return path.split(/[\\/]/).at(-1)!
}

export function mlpCount(mlps: MlpChoice): number | undefined {
  return mlps.kind === 'list' ? mlps.seeds.length : mlps.count
}

/** `3 MLPs, seed 42` */
export function mlpsLabel(mlps: MlpChoice): string {
  const count = mlpCount(mlps)
  return `${count ? formatCount(count, 'MLP') : 'All MLPs'}, ${describeMlps(mlps)}`
}

export function truthLabel({ kind, samples, noiseFloor }: Conditions['truth']): string {
  const name = kind === 'official' ? 'official truth' : 'fast truth'
  if (samples) return `${name}, ${formatCount(samples, 'sample')}`
  return noiseFloor ? `${name}, floor ${formatScientific(noiseFloor)}` : name
}
