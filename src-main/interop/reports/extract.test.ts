import fc from 'fast-check'
import { expect, test } from 'vitest'
import { mistyped, seeded, soupOf, unlessRefused } from '#test/fuzz'
import { parsePythonJson, pythonJsonText } from '../../files/python-json'
import { extractJson } from './extract'

const awkward = soupOf([...'{}"\\\n: a', 'NaN', 'Infinity', '"seed": 1'])
const values = fc.record({
  wanted: fc.oneof(awkward, fc.jsonValue({ maxDepth: 2 })),
  other: fc.dictionary(awkward, awkward, { maxKeys: 3 }),
  seed: fc.bigInt(0n, 2n ** 63n).map(String),
})
const extract = (text: string) => extractJson(text, 'file', /"wanted"/)
const plain = (value: object) => JSON.parse(JSON.stringify(value))

test("Python's JSON comes back whole, whatever its strings hold", () => {
  fc.assert(
    fc.property(values, (value) => {
      expect(parsePythonJson(pythonJsonText(value))).toEqual(plain(value))
    }),
    seeded(300),
  )
})

test('an object is found among any lines that were printed before it, and any text after it', () => {
  const lines = [
    'Warning: "odd {\n',
    "{'mu': 1}\n",
    '{"layer": 3}\n',
    '{"ok": true}\n',
    '{"loss": \n',
    '50%|█ \r\n',
    '}\n',
  ]
  fc.assert(
    fc.property(soupOf(lines), values, soupOf([...'{"\\\n a']), (before, value, after) => {
      expect(extract(before + pythonJsonText(value) + after)).toEqual(plain(value))
    }),
    seeded(300),
  )
})

test('a mistyped object never crashes the reader, and one that is still JSON is read as such', async () => {
  const text = pythonJsonText({ wanted: [{ mse: 1.5e-7 }, { mse: 2 }], name: 'a "b" }' })
  await fc.assert(
    fc.asyncProperty(mistyped(text), async (saved) => {
      const found = await unlessRefused(() => extract(saved))
      const whole = await Promise.resolve(saved)
        .then(JSON.parse)
        .catch(() => undefined)
      if (whole?.wanted) expect(found).toEqual(whole)
    }),
    seeded(500),
  )
})

test('nesting past the limit is refused', () => {
  const nested = (depth: number) => `{"wanted": ${'['.repeat(depth)}${']'.repeat(depth)}}`
  expect(extract(nested(99))).toHaveProperty('wanted')
  expect(() => extract(nested(100))).toThrow('nested more than 100 deep')
})
