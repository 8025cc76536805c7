import fc from 'fast-check'
import { expect, test } from 'vitest'
import { seeded, soupOf, unlessRefused } from '#test/fuzz'
import { parseSeedList } from './seed-list'

const big = '6319981554997072999'

test.each([
  `${big},7`,
  ` ${big} ;\t007,\n`,
  `[${big}, 7]\n`,
  `[\r\n  "${big}",\r\n  "7"\r\n]`,
  `mlp_seed\r\n${big}\r\n\r\n7\r\n`,
  `seed\r${big}\r7`,
  `// mini\n[${big},\n7,]`,
  `# mini\n'${big}' # row 0\n7`,
  `,mlp_name,mlp_seed\n0,a-b,${big}\n1,c-d,7\n,,`,
  `"Seed"\t"note"\n${big}\tthe first\n7\tnext`,
  `name,mlp_seed\n"Smith, J",${big}\n"a ""b"" # c",7`,
  `mlp_seed;note\r\n${big};"two\r\nlines"\r\n7;1,5 or http://example.org`,
  `My held-out MLPs,\n,\nseed,MLP seed\n42,${big}\n42,7`,
])('%j gives the same seeds, with every digit', (text) => expect(parseSeedList(text)).toEqual([big, '7']))

test.each([
  ['6.31998E+18', /lost digits/],
  ['"6,319,981"', /digits grouped/],
  ['6,319,981,554,997,072,999', /digits grouped/],
  ['6\u00a0319\u00a0981\u00a0554\u00a0997\u00a0072\u00a0999', /digits grouped/],
  ['20,260,001', /digits grouped/],
  ['6319981554997070000', /look rounded/],
  ['[6319981554997073000, 3642947882172421600, 7]', /look rounded/],
  ['6319981554997072896 3642947882172421632', /look rounded/],
  ['id,seed\n0,5\n1,', /no seed in line/],
  ['id,seed\n0,"6,319,981"', /digits grouped/],
  ['note,seed\n"open,5\nb,6', /no seed in line/],
  ['seed,seed\n1,2', /outside the one column/],
  ['1\n2\nseed\n3', /outside the one column/],
  ['name,seed\na,1\nb,2\nTotal,3', /a total/],
  ['1,-2', /Bad seed "-2"/],
  ['9223372036854775808', /Bad seed/],
  ['[]', /empty/],
  ['1\n#N/A\n2', /Bad seed "#N\/A"/],
  ['0,11\n1,12', /several columns/],
])('%j is refused by name', (text, message) => expect(() => parseSeedList(text)).toThrow(message))

test('real seeds come back from every form', () => {
  const seeds = fc.array(fc.noBias(fc.bigInt(0n, 2n ** 63n - 1n)).map(String), { minLength: 3 })
  const form = fc.constantFrom(
    ['', ','],
    ['', ' '],
    ['seed\r\n', '\r\n'],
    ['[', ', ', ']'],
    ['["', '",\n"', '"]'],
  )
  fc.assert(
    fc.property(seeds, form, (list, [start, between, end = '']) => {
      expect(parseSeedList(start + list.join(between) + end)).toEqual(list)
    }),
    seeded(200),
  )
})

test('any text gives a message, or seeds that stand in it whole', async () => {
  await fc.assert(
    fc.asyncProperty(soupOf([...'019,; \n"[]#e.-', 'seed', big]), async (text) => {
      for (const seed of (await unlessRefused(() => parseSeedList(text))) ?? [])
        expect(text).toMatch(new RegExp(`(?<![\\d.e-])0*${seed}(?![\\d.e])`))
    }),
    seeded(1000),
  )
})
