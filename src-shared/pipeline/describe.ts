/** What heads an export. It is read off the pipeline, since a written note may be about an earlier version. */
import type { Catalogue } from '../blocks/define'
import type { Round } from '../contest/rounds'
import { roundLabel } from '../contest/suite'
import { valueText } from './arrays'
import type { Pipeline } from './file'
import { presets } from './presets/index'
import { wiringOf } from './validate'
import { trueTitle } from './variant'

export interface Description {
  name: string
  /** A paragraph for each block that the output uses. */
  note: string
}

export function describePipeline(pipeline: Pipeline, round: Round, catalogue: Catalogue): Description {
  const blocks = wiringOf(pipeline, catalogue)
    .upstream(pipeline.output)
    .map(({ id, type, parameters }) => {
      const { title, parameters: declared } = catalogue.get(type)!.declaration
      const settings = declared
        .map((one) => ({ ...one, value: parameters[one.name] ?? one.default }))
        .filter((one) => one.sizesBill || one.value !== one.default)
        .map(({ name, value }) => `${name}=${valueText(value)}`)
      return `${id}: ${[title, ...settings].join(', ')}.`
    })
  return { name: `${trueTitle(pipeline, presets)}, for ${roundLabel(round)}`, note: blocks.join('\n\n') }
}
