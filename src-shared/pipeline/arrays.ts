/** The arrays that a pipeline names. It needs no blocks, so the window can use it. */
import type { StoredArray } from '../array/stored'
import type { ParameterValue } from '../blocks/declaration'
import type { Pipeline } from './file'

export const isArray = (value: ParameterValue | undefined): value is StoredArray => typeof value === 'object'

/** By `block.parameter`, bypassed and unknown blocks included. */
export function arraysOf({ blocks }: Pipeline): Map<string, StoredArray> {
  return new Map(
    blocks.flatMap(({ id, parameters }) =>
      Object.entries(parameters).flatMap(([name, value]) =>
        isArray(value) ? [[`${id}.${name}`, value] as const] : [],
      ),
    ),
  )
}

/** A value in a line of text. Equal texts mean equal values. */
export function valueText(value: ParameterValue): string {
  return isArray(value) ? `${value.shape.join('×')} array ${value.sha256.slice(0, 8)}` : String(value)
}

/** The name of the .npz beside a pipeline's file. `count` tells it from others that have taken that name. */
export function arraysFileFor(fileName: string, count = 1): string {
  return `${fileName.replace(/\.json$/i, '')}${count > 1 ? `-${count}` : ''}.npz`
}
