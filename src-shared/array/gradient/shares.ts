/** The pieces of a slope that an array's readers give it, and how they add up. */
import * as array from '../operations'
import { sameShape } from '../infer'
import { sizeOf, type DType, type FloatDType, type Node, type Shape } from '../program'
import type { Tensor } from '../trace'

/** One traced operation. */
export interface Site {
  operands: readonly Tensor[]
  y: Tensor
  /** The slope at `y`. */
  g: Tensor
  /** For a factorisation, the slope at each part that has one. */
  parts: readonly (Tensor | undefined)[]
}

/** The slope of a run along one axis. It is 0 elsewhere. */
export interface Patch {
  slope: Tensor
  axis: number
  start: number
}

/** One operand's slope, traced only if that is wanted. It may have the shape that the operand was broadcast to. */
export type Share = (() => Tensor | Patch) | undefined
export type Rule = (node: Node, site: Site) => Share[]

export function zerosOf(shape: Shape, dtype: DType): Tensor {
  const isPlain = shape.length === 1 || shape.length === 2
  return array.reshape(array.zeros(isPlain ? shape : [sizeOf(shape)], dtype as FloatDType), shape)
}

/** 0, 1, 2, … */
export const counting = (length: number): Tensor => array.constant([...Array(length).keys()])

/** Broadcasts. */
export function spreadTo(x: Tensor, shape: Shape): Tensor {
  return shape.reduceRight((spread, length, axis) => {
    if (spread.shape.at(axis - shape.length) === length) return spread
    const along = shape.slice(axis).map((_, at) => (at === 0 ? length : 1))
    return array.add(spread, zerosOf(along, x.dtype))
  }, x)
}

/** The adjoint of broadcasting. */
export function summedTo(x: Tensor, shape: Shape): Tensor {
  if (sameShape(x.shape, shape)) return x
  if (shape.length === 0) return array.sum(x)
  if (x.shape.length > shape.length) return summedTo(array.sum(x, 0), shape)
  const axis = shape.findIndex((length, at) => length !== x.shape[at])
  return summedTo(array.expand(array.sum(x, axis), axis), shape)
}

const total = (xs: readonly Tensor[]): Tensor => xs.reduce((sum, x) => array.add(sum, x))

/** Lays patches of one axis side by side. Padding each alone would take time in the square of their number. */
function quilt(patches: readonly Patch[], { shape, dtype }: Tensor): Tensor {
  const [{ axis }] = patches
  const stopOf = ({ start, slope }: Patch): number => start + slope.shape[axis]
  const ends = patches.flatMap((patch) => [patch.start, stopOf(patch)])
  const cuts = [...new Set([0, shape[axis], ...ends])].sort((a, b) => a - b)
  const runs = cuts.slice(1).map((to, at) => {
    const from = cuts[at]
    const covering = patches.filter((patch) => patch.start <= from && to <= stopOf(patch))
    if (covering.length === 0) return zerosOf(shape.with(axis, to - from), dtype)
    return total(covering.map(({ slope, start }) => array.slice(slope, axis, from - start, to - start)))
  })
  return array.concatenate(runs, axis)
}

/** The slope at one array. Shares are added as they come, so that each can be let go. */
export class Slope {
  private whole?: Tensor
  private readonly patches = new Map<string, Patch>()

  constructor(private readonly of: Tensor) {}

  add(share: Tensor | Patch): void {
    const { shape, dtype } = this.of
    const joined = (earlier: Tensor | undefined, x: Tensor): Tensor => (earlier ? array.add(earlier, x) : x)
    if (!('slope' in share))
      return void (this.whole = joined(this.whole, array.cast(summedTo(share, shape), dtype)))
    const span = `${share.axis} ${share.start} ${share.slope.shape}`
    this.patches.set(span, { ...share, slope: joined(this.patches.get(span)?.slope, share.slope) })
  }

  sum(): Tensor {
    const quilts = this.of.shape.flatMap((_, axis) => {
      const patches = [...this.patches.values()].filter((patch) => patch.axis === axis)
      return patches.length > 0 ? [quilt(patches, this.of)] : []
    })
    return total(this.whole ? [this.whole, ...quilts] : quilts)
  }
}
