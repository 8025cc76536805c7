/** Moments of a ReLU of Gaussian pre-activations, for single neurons and for pairs. */
import { asSymmetric, equations, formula, loop, named, routine, type Tensor } from '../array'
import { gaussLegendre } from './quadrature'

/**
 * Keeps the divisions finite for a neuron that never varies. It is where float32 itself ends, so it sets no scale:
 * add it to a variance or a sum of squares, and take any higher power in units of the layer's own size.
 */
export const VARIANCE_FLOOR = 1e-37

export const reluMoments = routine(
  'reluMoments',
  'E relu(z), its first two derivatives in mu, and E relu(z)^2, for z ~ N(mu, v).',
  ({ mu, v }: { mu: Tensor; v: Tensor }) => {
    const { G0, G1, G2, M2 } = equations(
      { mu, v },
      {
        sigma: 'sqrt(v)',
        alpha: 'mu / sigma',
        density: 'phi(alpha)',
        G1: 'Phi(alpha)',
        G0: 'mu * G1 + sigma * density',
        G2: 'density / sigma',
        M2: 'mu * G0 + v * G1',
      },
    )
    return { G0, G1, G2, M2 }
  },
)

interface PairInputs {
  mu: Tensor
  v: Tensor
  C: Tensor
  G: readonly Tensor[]
}

export const mehlerCovariance = routine(
  'mehlerCovariance',
  'Cov(relu(z_i), relu(z_j)) from the first terms of the Mehler series, the sum of C^k G_k,i G_k,j / k!.',
  ({ mu, v, C, G: known, terms }: PairInputs & { terms: number }) => {
    if (terms === 1) return formula('C * (G[1] ⊗ G[1])', { C, G: known })
    // In correlations and standardised derivatives, since powers of 1/v overflow where a neuron barely varies.
    const { r, alpha, sigma } = equations(
      { mu, v, C },
      { sigma: 'sqrt(v)', alpha: 'mu / sigma', scale: '1 / sigma', r: 'C * (scale ⊗ scale)' },
    )
    const H = [known[0], formula('sigma * G[1]', { sigma, G: known }), formula('v * G[2]', { v, G: known })]
    for (let k = 2; k < terms; k++) {
      H.push(formula(k === 2 ? '-alpha * H[k]' : '-(alpha * H[k] + (k - 2) * H[k - 1])', { alpha, H, k }))
    }
    named({ H: { ...H, 0: undefined } })
    let series = formula('H[terms] ⊗ H[terms]', { H, terms })
    for (let k = terms - 1; k >= 1; k--) {
      series = equations({ H, k, r, series }, { series: 'H[k] ⊗ H[k] + r * series / (k + 1)' }).series
    }
    return formula('r * series', { r, series })
  },
)

export const exactCovariance = routine(
  'exactCovariance',
  `Cov(relu(z_i), relu(z_j)) by Gauss-Legendre quadrature over the angle t from 0 to asin(r).
The variable is u = tan(t / 2), so the exponential is the only costly function.`,
  ({ mu, v, C, nodes }: Omit<PairInputs, 'G'> & { nodes: number }) => {
    const shared = equations(
      { mu, v, C, asSymmetric },
      {
        sigma: 'sqrt(v)',
        alpha: 'mu / sigma',
        scale: '1 / sigma',
        gate: 'Phi(alpha)',
        r: 'clip(C * (scale ⊗ scale), -1, 1)',
        reach: 'r / (1 + sqrt(1 - r^2))',
        gap: 'asSymmetric((alpha↓ - alpha)^2) * -0.5',
        product: 'alpha ⊗ alpha',
      },
    )
    const rule = gaussLegendre(nodes)
    let integral: Tensor | number = 0
    loop('node', 0, nodes, (node) => {
      integral = equations(
        { ...shared, ...rule[node], integral },
        {
          u: 'at * reach',
          secant: '1 + u^2',
          sine: '2 * u / secant',
          height: 'exp(gap * (secant / (2 - secant))^2 - product / (1 + sine))',
          integral: 'integral + weight * (r - sine) * height / secant',
        },
      ).integral
    })
    return formula('(sigma ⊗ sigma) * (r * (gate ⊗ gate) + reach * integral / pi)', {
      ...shared,
      integral,
    })
  },
)

/** Replaces a tagged matrix's diagonal by adding a diagonal matrix, which keeps the tag. */
export function withSymmetricDiagonal(M: Tensor, values: Tensor): Tensor {
  return formula('M + diag(values - diag(M))', { M, values })
}

/** E|x| for a standard Gaussian in n dimensions: √2 Γ((n+1)/2) / Γ(n/2). */
export function meanRadius(n: number): number {
  // E|x_k| E|x_(k+1)| = k
  let radius = Math.sqrt(2 / Math.PI)
  for (let k = 1; k < n; k++) radius = k / radius
  return radius
}
