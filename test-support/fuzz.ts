// Seeded fuzzing of the code that reads what users bring.
import fc from 'fast-check'
import { UserError } from '#shared/errors'

/** `FUZZ=100` tries a hundred times as many cases. */
export const seeded = (runs: number): { seed: number; numRuns: number } => ({
  seed: 1,
  numRuns: runs * Number(process.env.FUZZ ?? 1),
})

/** The result, or undefined after a refusal that a user can read. Any other error is the test's failure. */
export async function unlessRefused<Result>(read: () => Result): Promise<Awaited<Result> | undefined> {
  try {
    return await read()
  } catch (error) {
    if (error instanceof UserError && !error.message.includes('[object Object]')) return undefined
    throw error
  }
}

export const soupOf = (pieces: readonly string[], maxLength = 12): fc.Arbitrary<string> =>
  fc.array(fc.constantFrom(...pieces), { maxLength }).map((chosen) => chosen.join(''))

const slips = [...'{}[]":,\\-.e09 \n\0é/', '', 'NaN', 'null', '1e999']

/** A text with a few stretches typed over. */
export function mistyped(text: string): fc.Arbitrary<string> {
  const edit = fc.tuple(fc.noBias(fc.nat(text.length)), fc.nat(3), fc.constantFrom(...slips))
  return fc
    .array(edit, { minLength: 1, maxLength: 3 })
    .map((edits) =>
      edits.reduce((now, [at, cut, slip]) => now.slice(0, at) + slip + now.slice(at + cut), text),
    )
}

const oddValues = [
  undefined,
  null,
  true,
  0,
  -1,
  0.5,
  3,
  1e15,
  1e308,
  1e-320,
  '',
  '7',
  'constructor',
  '__proto__',
  [],
  {},
  [null],
]

function pathsIn(value: unknown): string[][] {
  if (typeof value !== 'object' || !value) return []
  return Object.entries(value).flatMap(([key, inner]) => [
    [key],
    ...pathsIn(inner).map((path) => [key, ...path]),
  ])
}

/** A JSON value with one or two of its parts left out, or replaced by an odd value or by another of its parts. */
export function altered(sample: object): fc.Arbitrary<object> {
  type Parts = Record<string, unknown>
  const paths = pathsIn(sample)
  const at = (root: unknown, path: string[]): unknown =>
    path.reduce((part, key) => (part as Parts)?.[key], root)
  const replacement = fc.oneof(
    fc.constantFrom(...oddValues),
    fc.constantFrom(...paths.map((path) => at(sample, path))),
  )
  const change = fc.noBias(fc.tuple(fc.constantFrom(...paths), replacement))
  return fc.array(change, { minLength: 1, maxLength: 2 }).map((changes) => {
    const copy = structuredClone(sample)
    for (const [path, value] of changes) {
      const owner = at(copy, path.slice(0, -1))
      if (typeof owner === 'object' && owner) (owner as Parts)[path.at(-1)!] = structuredClone(value)
    }
    return copy
  })
}
