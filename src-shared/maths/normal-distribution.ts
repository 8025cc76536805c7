/**
 * The standard normal distribution in double precision, with no branch on the range, so that a graph can
 * use the same formula. With t = 5 / (5 + |x|), the tail beyond |x| is exp(−x²/2) · t · P(2t − 1).
 */
export const TAIL_SCALE = 5

/** P, highest power first: the Chebyshev interpolant of degree 23, within 4e-18 on [−1, 1]. */
export const TAIL_POLYNOMIAL = [
  2.838384412865698e-11, -1.5685592745898398e-10, -2.6442059443026665e-10, 1.8537318083853351e-9,
  1.413609135256706e-9, -1.3480322361765569e-8, -7.75066185090812e-9, 8.669122039235463e-8,
  6.674120702183422e-8, -5.537723266768362e-7, -7.958914361612263e-7, 3.3361687039292388e-6,
  9.952472935016374e-6, -1.1875117032688554e-5, -0.00010897979548908755, -0.0001595738856857572,
  0.000598675352069527, 0.004159013360663894, 0.013823727741391342, 0.03300407323403794, 0.06270663133425718,
  0.09906112319399613, 0.13307650057801138, 0.15383860995001258,
]

export const PEAK_DENSITY = 1 / Math.sqrt(2 * Math.PI)

export function normalPdf(x: number): number {
  return PEAK_DENSITY * Math.exp(-0.5 * x * x)
}

export function normalCdf(x: number): number {
  const t = TAIL_SCALE / (TAIL_SCALE + Math.abs(x))
  let polynomial = 0
  for (const coefficient of TAIL_POLYNOMIAL) polynomial = polynomial * (2 * t - 1) + coefficient
  const tail = Math.exp(-0.5 * x * x) * t * polynomial
  return x > 0 ? 1 - tail : tail
}
