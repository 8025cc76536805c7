/** Keeps what is said of a pipeline true once it has been changed. */
import { valueText } from './arrays'
import type { Pipeline } from './file'

type Presets = readonly { pipeline: Pipeline }[]

/** Changes with whatever a pipeline computes. Moving a card or naming it leaves it alone. */
export function substanceOf({ blocks, output, code }: Pipeline): string {
  return JSON.stringify([blocks.map(({ position, label, ...block }) => block), output, code])
}

/** A preset's note is no longer true of an edited pipeline. */
export function withTrueNote(pipeline: Pipeline, presets: Presets): Pipeline {
  const origin = presets.find((preset) => pipeline.note && preset.pipeline.note === pipeline.note)?.pipeline
  if (!origin || substanceOf(origin) === substanceOf(pipeline)) return pipeline
  return { ...pipeline, note: `A variant of ${origin.name}.` }
}

const mostNamedSettings = 3

/** Its name, which is not left to stand for a preset that it no longer is. */
export function trueTitle(pipeline: Pipeline, presets: Presets): string {
  const { name, blocks } = pipeline
  const origin = presets.find((preset) => preset.pipeline.name === name)?.pipeline
  if (!origin || substanceOf(origin) === substanceOf(pipeline)) return name || 'untitled'
  const wiring = (of: Pipeline): string =>
    substanceOf({ ...of, blocks: of.blocks.map((block) => ({ ...block, parameters: {} })) })
  if (wiring(origin) !== wiring(pipeline)) return `${name} (edited)`
  const settings = blocks.flatMap(({ id, parameters }, index) => {
    const before = origin.blocks[index].parameters
    return Object.keys({ ...before, ...parameters })
      .filter((key) => valueText(before[key]) !== valueText(parameters[key]))
      .map((key) => `${id}.${key}=${valueText(parameters[key] ?? 'default')}`)
  })
  if (settings.length === 0) return name
  return settings.length > mostNamedSettings ? `${name} (edited)` : `${name} with ${settings.join(', ')}`
}
