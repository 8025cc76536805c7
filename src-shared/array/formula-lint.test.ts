import { ESLint } from 'eslint'
import { expect, test } from 'vitest'
import { projectRoot } from '#test/tools'

// Each line is followed by what lint must say of it, if anything.
const cases = [
  ["formula('has(X) ? x * X : gains.core * G[0].T @ twice(x)', scope)"],
  ["formula('has(X) ? x * Y : x', scope)", '"Y" is not defined'],
  ["formula(X ? 'x' : 'y', scope)", '"y" is not defined'],
  ["formula('gains.cor * x', scope)", 'there is no member "cor"'],
  ["formula('x.t', scope)", 'an array has no "t"'],
  ["formula('sqr(x)', scope)", '"sqr" is not a function'],
  ["formula('max(x)', scope)", 'max takes 2, not 1 arguments'],
  ["formula('x +', scope)", 'Expected expression'],
  ['formula(`x ${String(X)}`, scope)', 'must be a literal'],
  ["(['x', 'z'] as const).map((text) => formula(text, scope))", '"z" is not defined'],
  ["equations(scope, { a: 'x', b: 'a', x: 'x + b' })"],
  ["equations(scope, { a: 'b', b: 'x' })", '"b" is not defined'],
  ["equations(scope, { a: 'x', X: 'a' })", '"X" hides the name in the scope'],
]

test('lint finds a misspelt name in any branch of a formula, and a key that shadows its scope', async () => {
  const header = [
    "import { equations, formula, type Tensor } from '../array'",
    'declare const x: Tensor, X: Tensor | undefined, twice: (x: Tensor) => Tensor',
    'const scope = { x, X, twice, G: [x], gains: { core: 1 } }',
  ]
  const source = [...header, ...cases.map(([line]) => `void ${line}`)].join('\n')
  // Types are known only for a file that is in the project, so this text stands in for one.
  const [{ messages }] = await new ESLint({ cwd: projectRoot }).lintText(source, {
    filePath: 'src-shared/maths/gaussian.ts',
  })
  const said = cases.map((_, at) =>
    messages.filter(({ line }) => line === header.length + at + 1).map(({ message }) => message),
  )
  expect(said).toEqual(cases.map(([, fault]) => (fault ? [expect.stringContaining(fault)] : [])))
})
