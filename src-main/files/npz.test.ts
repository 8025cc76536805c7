import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { scratchFolder } from '#test/scratch'
import { runScript } from '#test/whest'
import { npzBytes, withNpz, writeNpz } from './npz'

const folder = mkdtempSync(join(tmpdir(), 'whetstone-test-'))
const at = (name: string) => join(folder, name)
const ramp = Array.from({ length: 24 }, (_, index) => (index - 5) / 8)
const readAll = (source) =>
  withNpz(source, async (arrays) => {
    const read = {}
    for (const array of arrays) read[array.name] = [array.dtype, array.shape, [...(await array.read())]]
    return read
  })
let seenByNumpy

beforeAll(async () => {
  const whole = {
    half: { shape: [2, 1], data: Float32Array.of(9, 0.5, 1.5).subarray(1) },
    order: { shape: [2], data: BigInt64Array.of(3n, -4n) },
    mask: { shape: [2], data: Uint8Array.of(0, 1) },
    scalar: { shape: [], data: Float64Array.of(0.1) },
  }
  writeFileSync(at('whole.npz'), npzBytes(whole))
  await writeNpz(at('streamed.npz'), (append) => {
    for (const row of [0, 1]) {
      append('chain.skew', { shape: [3, 4], data: Float32Array.from(ramp.slice(12 * row, 12 * row + 12)) })
      append('mse', { shape: [], data: Float64Array.of(row / 3) })
    }
  })
  seenByNumpy = runScript('numpy_files.py', { folder, read: ['whole.npz', 'streamed.npz'] })
})
afterAll(() => rmSync(folder, { recursive: true, force: true }))

test('numpy reads what is written, whole or a row at a time', async () => {
  expect(seenByNumpy).toEqual([
    {
      half: ['float32', [2, 1], [0.5, 1.5]],
      order: ['int64', [2], [3, -4]],
      mask: ['bool', [2], [false, true]],
      scalar: ['float64', [], [0.1]],
    },
    { 'chain.skew': ['float32', [2, 3, 4], ramp], mse: ['float64', [2], [0, 1 / 3]] },
  ])
  expect(await readAll(at('streamed.npz'))).toEqual(seenByNumpy[1])
})

test.for(['plain.npz', 'compressed.npz', 'zip64.npz'])(
  "numpy's %s is read, by path or as bytes",
  async (name) => {
    expect(readFileSync(at(name)).includes('PK\x06\x06')).toBe(name === 'zip64.npz')
    for (const source of [at(name), readFileSync(at(name))])
      expect(await readAll(source)).toEqual({
        float16: ['float16', [2, 3, 4], ramp],
        float32: ['float32', [2, 3, 4], ramp],
        float64: ['float64', [2, 3, 4], ramp],
        fortran: ['float64', [2, 3, 4], ramp],
        int64: ['int64', [2], [2n ** 62n + 1n, -1n]],
        bool: ['bool', [2], [1, 0]],
        scalar: ['float32', [], [3]],
        empty: ['float64', [0, 3], []],
      })
  },
)

test('one row is read alone, where the file allows it', async () => {
  const secondRows = (name) =>
    withNpz(at(name), (arrays) =>
      Promise.all(arrays.slice(0, 4).map(async ({ readRow }) => readRow && [...(await readRow(1))])),
    )
  expect(await secondRows('zip64.npz')).toEqual([...Array(3).fill(ramp.slice(12)), undefined])
  expect(await secondRows('compressed.npz')).toEqual(Array(4).fill(undefined))
})

test('a file that is damaged, cut short or of other things is refused, with its cause', async () => {
  const bytes = readFileSync(at('plain.npz'))
  const damaged = bytes.with(bytes.indexOf(Buffer.from(Float32Array.of(0.125).buffer)), 1)
  const refusals = [
    [() => readAll(damaged), '"float32" is damaged'],
    [() => withNpz(damaged, (arrays) => arrays[1].verify()), '"float32" is damaged'],
    [() => readAll(bytes.subarray(0, 900)), 'cut short'],
    [() => readAll(at('big-endian.npz')), '"swapped" is not a plain, little-endian array'],
    [() => readAll(at('pickled.npz')), '"state" is not a plain'],
    [() => readAll(at('int8.npz')), '"small" is not one of float16'],
  ]
  for (const [read, cause] of refusals)
    await expect(read()).rejects.toMatchObject({ name: 'UserError', message: expect.stringContaining(cause) })
})

test('a write that fails or is stopped leaves the old file, and nothing else', async () => {
  const scratch = scratchFolder()
  const path = join(scratch, 'dump.npz')
  writeFileSync(path, 'old')
  const rows =
    (...sizes) =>
    (append) =>
      sizes.forEach((size) => append('a', { shape: [size], data: new Float32Array(size) }))
  await expect(writeNpz(path, rows(2, 3))).rejects.toThrow('wrong shape')
  await expect(writeNpz(path, rows(2, 2), AbortSignal.abort())).rejects.toThrow('aborted')
  expect([readdirSync(scratch), readFileSync(path, 'utf8')]).toEqual([['dump.npz'], 'old'])
})
