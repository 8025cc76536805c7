export interface QuadratureNode {
  at: number
  weight: number
}

function legendre(degree: number, x: number): { value: number; slope: number } {
  let [previous, value] = [1, x]
  for (let k = 2; k <= degree; k++)
    [previous, value] = [value, ((2 * k - 1) * x * value - (k - 1) * previous) / k]
  return { value, slope: (degree * (x * value - previous)) / (x * x - 1) }
}

/** The Gauss-Legendre rule on [0, 1], by Newton's method from the usual cosine guesses. */
export function gaussLegendre(count: number): QuadratureNode[] {
  return Array.from({ length: count }, (_, index) => {
    let x = Math.cos((Math.PI * (index + 0.75)) / (count + 0.5))
    for (let step = 0; step < 8; step++) {
      const { value, slope } = legendre(count, x)
      x -= value / slope
    }
    return { at: (1 - x) / 2, weight: 1 / ((1 - x * x) * legendre(count, x).slope ** 2) }
  })
}
