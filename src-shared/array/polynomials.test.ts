import fc from 'fast-check'
import { expect, test } from 'vitest'
import { expectClose, outputOf, programOf } from '#test/backends'
import { referenceBackend } from '../../src-main/backends/reference'
import { formula, normal, select, stack, together } from '.'
import { rounds } from '../contest/rounds'
import { bill } from '../meter/bill'

const { expression } = fc.letrec((tie) => ({
  expression: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom('u', 'v', 'wide', 'row(0)', 'row(2)', 'abs(u)', '(u @ v * v)', '(v > 0) * u'),
    fc
      .tuple(tie('expression'), fc.constantFrom('+', '-', '*'), tie('expression'))
      .map((parts) => `(${parts.join(' ')})`),
    fc
      .tuple(tie('expression'), fc.constantFrom('(-$)', '($^2)', '($ / 3)', '(1 - $)', '($ / (2 + u^2))'))
      .map(([inner, form]) => form.replace('$', inner)),
  ),
}))

const programFor = (texts, join) =>
  programOf(() => {
    const [u, v, wide, M] = [normal([5]), normal([5]), normal([5], 'float64'), normal([3, 5])]
    return join(() => texts.map((text) => formula(text, { u, v, wide, row: (at) => select(M, 0, at) })))
  })

test('formulas taken together give what they give one by one', async () => {
  for (const texts of fc.sample(fc.array(expression, { minLength: 1 }), { seed: 1, numRuns: 100 })) {
    const expected = await outputOf(
      referenceBackend,
      programFor(texts, (formulas) => stack(formulas())),
    )
    expectClose(await outputOf(referenceBackend, programFor(texts, together)), expected, 1e-9)
  }
})

test('their calls do not grow with the number of formulas', () => {
  const calls = (count) => {
    const texts = Array.from({ length: count }, (_, at) => `u * v * (u + ${at + 1}) - v / ${at + 2}`)
    // Less the two draws.
    return bill(programFor(texts, together), rounds.phase2).calls - 2
  }
  expect([calls(2), calls(40)]).toEqual([5, 5])
})
