import type { Pipeline } from '#shared/pipeline/file'

/** Changes with whatever a pipeline computes. Moving a card or naming it leaves it alone. */
export function substanceOf({ blocks, output }: Pipeline): string {
  return JSON.stringify([blocks.map(({ position, label, ...block }) => block), output])
}

/** A preset's note is no longer true of an edited pipeline, and would head its export. */
export function withTrueNote(pipeline: Pipeline, presets: readonly { pipeline: Pipeline }[]): Pipeline {
  const origin = presets.find((preset) => pipeline.note && preset.pipeline.note === pipeline.note)?.pipeline
  if (!origin || substanceOf(origin) === substanceOf(pipeline)) return pipeline
  return { ...pipeline, note: `A variant of ${origin.name}.` }
}
