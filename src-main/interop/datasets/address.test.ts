import { dirname, join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { seeded, soupOf, unlessRefused } from '#test/fuzz'
import { absolutePath } from '../../files/user-paths'
import { cacheFolder, hubSource, parseHubAddress } from './address'

test('addresses are read as people write them', () => {
  for (const text of [
    'hf://a/b@v1',
    ' hf://datasets/a/b@v1/ ',
    'https://huggingface.co/datasets/a/b/tree/v1',
    'https://hf.co/datasets/a/b/tree/v1/data?not-for-all-audiences=true',
  ])
    expect(parseHubAddress(text)).toEqual({ repo: 'a/b', revision: 'v1' })
  expect(parseHubAddress('hf://a/b')).toEqual({ repo: 'a/b', revision: 'main' })
  expect(parseHubAddress('C:\\data\\mlps')).toBeUndefined()
  expect(() => parseHubAddress('hf://b')).toThrow('hf://owner/repo@revision')
  expect(absolutePath(' "my mlps" ')).toBe(absolutePath('my mlps'))
})

test('an address is refused, or reads back the same and keeps its downloads in a folder of its own', async () => {
  const starts = fc.constantFrom('hf://', 'hf://a/b', 'hf://datasets/', 'https://huggingface.co/datasets/a/b')
  await fc.assert(
    fc.asyncProperty(starts, soupOf([...'ab/@.?%\\ ', '..', '/tree/', 'datasets/']), async (start, rest) => {
      const address = await unlessRefused(() => parseHubAddress(start + rest))
      if (!address) return
      expect(parseHubAddress(hubSource(address))).toEqual(address)
      expect(dirname(cacheFolder('home', address))).toBe(join('home', 'datasets'))
    }),
    seeded(1000),
  )
})
