import { expect, test } from 'vitest'
import * as np from '#shared/array/index'
import { programOf } from '#test/backends'
import { hashNodes } from './hashes'

test('any edit of a block that can change a value changes its digest', () => {
  const bodies: Parameters<typeof programOf>[0][] = [
    ...[0, -0, 1, 1 + 1e-15, Infinity, -Infinity, NaN].map((value) => () => np.constant([value, 1])),
    () => np.constant([0, 1], [2], 'float64'),
    () => np.constant([0, 1], [1, 2]),
    ([w]) => np.subtract(w, 1),
    ([w]) => np.subtract(1, w),
    ([w]) => np.sum(w, 0),
    ([w]) => np.sum(w, 1),
    () => np.normal([2]),
    () => np.normal([2], 'float64'),
  ]
  const digestOf = (body: (typeof bodies)[number]) => {
    const program = programOf(body)
    return hashNodes(program).digests[program.output]
  }
  expect(new Set(bodies.map(digestOf)).size).toBe(bodies.length)
  expect(bodies.map(digestOf)).toEqual(bodies.map(digestOf))
})

test('a draw is known by the draws before it', () => {
  const secondDraw = (firstLength: number) => {
    const program = programOf(() => [np.normal([firstLength]), np.normal([2])])
    return hashNodes(program).digests[program.nodes.findLastIndex(({ op }) => op === 'normal')]
  }
  expect(secondDraw(3)).not.toBe(secondDraw(4))
})
