/** The numbers and arrays that a training may turn. */
import { pathOf, type ParameterRef } from '#shared/api/method'
import type { TrainRequest } from '#shared/api/training'
import type { Shape } from '#shared/array/program'
import type { ParameterDeclaration } from '#shared/blocks/declaration'
import type { Catalogue } from '#shared/blocks/define'
import { UserError } from '#shared/errors'
import type { Pipeline } from '#shared/pipeline/file'
import { findParameter, withParameter } from '#shared/pipeline/overrides'
import { parameterValues } from '#shared/pipeline/parameters'
import { PipelineError, wiringOf } from '#shared/pipeline/validate'
import { lessonOf, type Lesson, type Syllabus } from './lesson'

/** By `block.parameter`. A number is an array of one. */
export type Values = Record<string, Float32Array>

export interface Trained extends ParameterRef {
  path: string
  declaration: ParameterDeclaration
  shape: Shape
  start: Float32Array
}

export const copyOf = (values: Values): Values =>
  Object.fromEntries(Object.entries(values).map(([path, data]) => [path, data.slice()]))

function pathsIn(
  pipeline: Pipeline,
  catalogue: Catalogue,
  isChosen: (block: string, kind: string) => boolean,
): string[] {
  return wiringOf(pipeline, catalogue)
    .upstream(pipeline.output)
    .flatMap(({ id, type }) =>
      (catalogue.get(type)?.declaration.parameters ?? []).flatMap(({ name, kind }) =>
        isChosen(id, kind) ? `${id}.${name}` : [],
      ),
    )
}

/** Those that were named must have a slope. Of a whole block's, any that has none is left out. */
export function lessonFor(
  syllabus: Omit<Syllabus, 'paths'>,
  { parameters: asked, reset }: TrainRequest,
): { lesson: Lesson; trained: Trained[] } {
  const { pipeline, round, catalogue } = syllabus
  const named = asked.flatMap(({ block, parameter }) =>
    parameter === undefined ? [] : pathOf({ block, parameter }),
  )
  for (const path of named) parameterValues(pipeline, path, round, catalogue)
  const blocks = asked.filter(({ parameter }) => parameter === undefined).map(({ block }) => block)
  const stray = blocks.find((id) => !pipeline.blocks.some((block) => block.id === id))
  if (stray !== undefined)
    throw new UserError(
      `There is no block "${stray}". The pipeline has: ${pipeline.blocks.map(({ id }) => id).join(', ')}.`,
    )
  const ofBlocks = pathsIn(
    pipeline,
    catalogue,
    (block, kind) => blocks.includes(block) && ['number', 'array'].includes(kind),
  )
  const paths = new Set(
    asked.length > 0 ? [...named, ...ofBlocks] : pathsIn(pipeline, catalogue, (_, kind) => kind === 'array'),
  )

  let lesson: Lesson | undefined
  while (!lesson)
    try {
      lesson = lessonOf({ ...syllabus, paths: [...paths] })
    } catch (error) {
      const path = error instanceof PipelineError && `${error.problem.block}.${error.problem.parameter}`
      if (!path || !paths.delete(path)) throw error
      if (named.includes(path))
        throw new UserError(`${error.message} So it has no slope to train by. Fit can tune it.`)
    }
  const { paths: used } = lesson
  const idle =
    named.find((path) => !used.includes(path)) ??
    blocks.find((id) => !used.some((path) => path.startsWith(`${id}.`)))
  if (idle !== undefined || used.length === 0)
    throw new UserError(
      `The estimate has no slope along ${idle === undefined ? 'any array' : idle}, so there is nothing to train. Fit tunes numbers that set a count.`,
    )
  const trained = used.map((path) => {
    const { block, declaration } = findParameter(pipeline, path, catalogue)
    const from = reset ? withParameter(pipeline, path, declaration.default) : pipeline
    const { shape, values } = parameterValues(from, path, round, catalogue)
    return { block, parameter: declaration.name, path, declaration, shape, start: values }
  })
  return { lesson, trained }
}
