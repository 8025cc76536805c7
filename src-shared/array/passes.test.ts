import { expect, test } from 'vitest'
import * as array from '.'
import { trace } from './trace'

const traced = (body) => trace({ width: 4, depth: 2 }, (weights) => ({ output: body(...weights) }))
const opsOf = (body) =>
  traced(body)
    .nodes.map(({ op }) => op)
    .filter((op) => op !== 'weights' && op !== 'scalar')

test('unused results are dropped and repeated work is merged', () => {
  expect(opsOf((A, B) => (array.exp(B), array.add(array.abs(A), array.abs(A))))).toEqual(['abs', 'add'])
})

test('operands may come in either order where it makes no difference', () => {
  expect(opsOf((A, B) => array.formula('A * B / (B * A)', { A, B }))).toEqual(['multiply', 'divide'])
  expect(opsOf((A, B) => array.formula('(A - B) / (B - A)', { A, B }))).toHaveLength(3)
})

test('a slice of a slice is one call', () => {
  const { nodes } = traced((A) => array.slice(array.slice(A, 1, 1), 1, 1, 2))
  expect(nodes.slice(1)).toMatchObject([{ attributes: { axis: 1, start: 2, stop: 3 } }])
})

test('two draws are never merged, and an unused one takes nothing from the generator', () => {
  const { nodes } = traced(
    () => (array.normal([9]), array.add(array.normal([4], 'float64'), array.normal([4], 'float64'))),
  )
  expect(nodes.filter(({ op }) => op === 'normal').map(({ attributes }) => attributes.earlier)).toEqual([
    [],
    [{ count: 4, dtype: 'float64' }],
  ])
})

test('a diagonal is written in place only into an array that nothing else reads', () => {
  expect(opsOf((A) => array.formula('off(abs(A))', { A }))).toEqual(['abs', 'withDiagonal'])
  expect(opsOf((A) => array.formula('off(A)', { A }))).toEqual(['cast', 'withDiagonal'])
  expect(opsOf((A) => array.formula('off(abs(A)) + abs(A)', { A }))).toEqual([
    'abs',
    'cast',
    'withDiagonal',
    'add',
  ])
})

test('a Gram matrix of a strided view is taken from a copy, so that it is exactly symmetric', () => {
  expect(opsOf((A) => array.gram(array.slice(A, 1, 0, 2)))).toEqual(['slice', 'gram'])
  expect(opsOf((A) => array.gram(array.slice(A, 1, 0, 4, 2)))).toEqual(['slice', 'cast', 'gram'])
})

test('further results are kept, and their draws come after those of the output', () => {
  const { nodes, output, results } = trace({ width: 2, depth: 1 }, () => {
    const aside = array.normal([3])
    return { output: array.normal([2]), results: { aside } }
  })
  expect(nodes[output].attributes.earlier).toEqual([])
  expect(nodes[results.aside].attributes.earlier).toEqual([{ count: 2, dtype: 'float32' }])
})
