import type { Mlp } from '../contest/seeds'
import type { FitRecord, Pipeline } from './file'

/** Tells whether an MLP chose some of the pipeline's numbers. */
export function wasFittedOn({ fittedOn = [] }: Pipeline): (mlp: Mlp) => boolean {
  const seen = new Set(
    fittedOn.flatMap(({ width, depth, seeds }) => seeds.map((seed) => `${width} ${depth} ${seed}`)),
  )
  return ({ width, depth, seed }) => seen.has(`${width} ${depth} ${seed}`)
}

/**
 * Adds records of MLPs that parameters were chosen on, one for each set of MLPs. Earlier records stay, since
 * each choice starts from the last.
 */
export function withFitRecords(pipeline: Pipeline, records: readonly FitRecord[]): Pipeline {
  const bySuite = new Map<string, FitRecord>()
  for (const record of [...(pipeline.fittedOn ?? []), ...records]) {
    const suite = [record.width, record.depth, ...record.seeds].join(' ')
    const parameters = new Set([...(bySuite.get(suite)?.parameters ?? []), ...record.parameters])
    bySuite.set(suite, { ...record, parameters: [...parameters] })
  }
  return bySuite.size > 0 ? { ...pipeline, fittedOn: [...bySuite.values()] } : pipeline
}
