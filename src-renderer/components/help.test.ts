import katex from 'katex'
import { expect, test } from 'vitest'
import { builtInBlocks } from '#shared/blocks/index'
import { describeBlock } from '../screens/build/block-list'
import { stacked } from './latex'
import { search } from './search'

const blocks = [...builtInBlocks.values()].map(({ declaration }) => declaration)

test.each(blocks)(
  '$type has a formula that renders, its assumptions, its cost and its source',
  ({ help }) => {
    for (const part of ['summary', 'formula', 'assumptions', 'cost', 'source'])
      expect(help[part], part).toMatch(/\w/)
    expect(katex.renderToString(stacked(help.formula), { throwOnError: true })).toContain('katex-html')
  },
)

test('search finds every block first by its title, and others by their description', () => {
  for (const block of blocks) expect(search(blocks, block.title, describeBlock)[0]).toBe(block)
  expect(search(blocks, 'cov', describeBlock)[0].type).toBe('covariance-propagation')
  expect(search(blocks, 'antithetic', describeBlock).map(({ type }) => type)).toContain('gaussian-points')
  expect(search(blocks, 'zzzz', describeBlock)).toEqual([])
})
