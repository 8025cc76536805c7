import fc from 'fast-check'
import { expect, test } from 'vitest'
import { UserError } from '../errors'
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
])('%j gives the same seeds, with every digit', (text) => expect(parseSeedList(text)).toEqual([big, '7']))

test.each([
  ['6.31998E+18', /lost digits/],
  ['"6,319,981"', /digits grouped/],
  ['6,319,981,554,997,072,999', /digits grouped/],
  ['1,-2', /Bad seed "-2"/],
  ['9223372036854775808', /Bad seed/],
  ['[]', /empty/],
  ['1\n#N/A\n2', /Bad seed "#N\/A"/],
  ['0,11\n1,12', /several columns/],
])('%j is refused by name', (text, message) => expect(() => parseSeedList(text)).toThrow(message))

test('any text gives seeds or a message', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'019,; \n"[]#e.-seed') }), (text) => {
      try {
        expect(parseSeedList(text).join()).toMatch(/^\d+(,\d+)*$/)
      } catch (error) {
        expect(error).toBeInstanceOf(UserError)
      }
    }),
    { seed: 1, numRuns: 500 },
  )
})
