/** The single changes that an ablation tries. It needs only declarations, so the window can use it. */
import type { ParameterValue } from '../blocks/declaration'
import { valueText } from './arrays'
import type { Pipeline } from './file'
import { withParameter } from './overrides'
import { Wiring, type Declarations } from './wiring'

export interface Change {
  block: string
  /** With none, `value` says whether the block is bypassed. */
  parameter?: string
  value: ParameterValue
}

/** `bypass whiten`, or as `--set` takes it. */
export function changeText({ block, parameter, value }: Change): string {
  return parameter === undefined
    ? `${value ? 'bypass' : 'restore'} ${block}`
    : `${block}.${parameter}=${valueText(value)}`
}

export function withChange(pipeline: Pipeline, { block: id, parameter, value }: Change): Pipeline {
  if (parameter !== undefined) return withParameter(pipeline, `${id}.${parameter}`, value)
  const blocks = pipeline.blocks.map(({ bypass, ...block }) => {
    const isBypassed = block.id === id ? value : bypass
    return isBypassed ? { ...block, bypass: true } : block
  })
  return { ...pipeline, blocks }
}

/** Each block in use bypassed and each of its switches flipped, and each bypassed one restored. It must have no cycle. */
export function changesOf({ blocks, output }: Pipeline, declarations: Declarations): Change[] {
  const wiring = new Wiring(blocks, declarations)
  const used = wiring
    .upstream(output)
    .flatMap(({ id: block, type, parameters }): Change[] => [
      { block, value: true },
      ...(declarations(type)?.parameters ?? [])
        .filter(({ kind }) => kind === 'boolean')
        .map(({ name, default: usual }) => ({ block, parameter: name, value: !(parameters[name] ?? usual) })),
    ])
  const restored = [...wiring.reachable(output)].filter((id) => wiring.block(id)?.bypass)
  return [...used, ...restored.map((block) => ({ block, value: false }))]
}
