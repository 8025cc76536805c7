import type { FitRecord, Pipeline } from './file'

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
