/** The gpu.js kernels that are not elementwise. Each sees an array as three axes: before, along and after. */
import type { ReductionOp } from '#shared/array/program'
import type { Buffer, Machine } from './machine'

type Axes = readonly [before: number, length: number, after: number]

/** Finds the element's place in a result with `count` entries along the middle axis. */
const PLACE = `
  const line = quotient(at, after);
  const inner = at - line * after;
  const outer = quotient(line, count);
  const along = line - outer * count;`

/** gpu.js stops a loop after 1,000 turns unless its bound is a constant, so each pass folds this many. */
const FOLDED = 64

export async function reduce(
  machine: Machine,
  op: ReductionOp,
  x: Buffer,
  [before, length, after]: Axes,
): Promise<Buffer> {
  const count = Math.ceil(length / FOLDED)
  const folded = await machine.kernel(
    before * count * after,
    { x, length, count, after, scale: op === 'mean' ? 1 / length : 1 },
    `${PLACE}
    const first = (outer * length + along) * after + inner;
    let total = x[first];
    for (let turn = 1; turn < ${FOLDED}; turn++) {
      const step = count * turn;
      if (along + step >= length) break;
      const from = first + step * after;
      total = ${op === 'max' ? 'larger(total, x[from])' : 'total + x[from]'};
    }
    return total * scale;`,
  )
  if (count === 1) return folded
  return reduce(machine, op === 'max' ? 'max' : 'sum', folded, [before, count, after]).finally(() =>
    folded.delete(),
  )
}

export function take(
  machine: Machine,
  x: Buffer,
  indices: Buffer,
  count: number,
  [before, length, after]: Axes,
): Promise<Buffer> {
  return machine.kernel(
    before * count * after,
    { x, indices, length, count, after },
    `${PLACE}
    const index = indices[along];
    const from = (outer * length + (index < 0 ? index + length : index)) * after + inner;
    return x[from];`,
  )
}

/** Joins arrays along their middle axis, two halves at a time. */
export async function join(machine: Machine, pieces: readonly Buffer[], before: number): Promise<Buffer> {
  if (pieces.length === 1) return pieces[0].clone()
  const half = pieces.length >> 1
  const left = await join(machine, pieces.slice(0, half), before)
  const right = await join(machine, pieces.slice(half), before)
  const [leftCount, rightCount] = [left, right].map(({ buffer }) => buffer.size / 4 / before)
  const joined = await machine.kernel(
    before * (leftCount + rightCount),
    { left, right, leftCount, rightCount, count: leftCount + rightCount, after: 1 },
    `${PLACE}
    const fromLeft = outer * leftCount + along;
    const fromRight = outer * rightCount + along - leftCount;
    if (along < leftCount) return left[fromLeft];
    return right[fromRight];`,
  )
  left.delete()
  right.delete()
  return joined
}

/** A square matrix with a new diagonal, from a vector or from one value. With no matrix, zeros. */
export function setDiagonal(machine: Machine, size: number, values: Buffer, x?: Buffer): Promise<Buffer> {
  return machine.kernel(
    size * size,
    { values, size, stride: values.buffer.size > 4 ? 1 : 0, ...(x && { x }) },
    `const row = quotient(at, size);
    const from = row * stride;
    return at === row * (size + 1) ? values[from] : ${x ? 'x[at]' : '0'};`,
  )
}
