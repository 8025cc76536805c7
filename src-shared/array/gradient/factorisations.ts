/** The adjoints of the solver and the factorisations, after Giles (2008), Murray (2016) and Seeger et al. (2017). */
import { equations, formula } from '../formula'
import * as array from '../operations'
import { emit, type Tensor } from '../trace'
import { counting, zerosOf, type Share, type Site } from './shares'

/** A pivot, or a gap between eigenvalues, counts as none below this share of the largest. */
const NEGLIGIBLE = { float32: 1e-6, float64: 1e-14 }

/** 1 below the diagonal, ½ on it and 0 above. */
const lowerHalf = (size: number): Tensor => formula('(1 + sign(at↓ - at)) / 2', { at: counting(size) })

/** The slope at a matrix of which only the lower triangle is read, from that at the symmetric one that it stands for. */
const ofLowerTriangle = (G: Tensor): Tensor =>
  formula('(G + G.T) * lower', { G, lower: lowerHalf(G.shape[0]) })

const leastOf = (sizes: Tensor): Tensor =>
  array.maximum(
    array.multiply(array.max(array.abs(sizes)), NEGLIGIBLE[sizes.dtype as keyof typeof NEGLIGIBLE]),
    1e-18,
  )

/** Each part, and its slope. */
function partsOf({ y, parts: slopes }: Site): [Tensor, Tensor][] {
  return y.parts!.map(({ shape, dtype }, index) => [
    emit('part', [y], { index }),
    slopes[index] ?? zerosOf(shape, dtype),
  ])
}

function solve(_: unknown, { operands: [A], y, g }: Site): Share[] {
  const moved = formula('solve(A.T, g)', { A, g })
  return [() => formula(y.shape.length === 1 ? '-moved ⊗ y' : '-moved @ y.T', { moved, y }), () => moved]
}

function cholesky(_: unknown, { y: L, g }: Site): Share[] {
  const lower = lowerHalf(L.shape[0])
  return [() => ofLowerTriangle(formula('solve(L.T, solve(L.T, L.T @ g * lower).T)', { L, g, lower }))]
}

function qr(_: unknown, site: Site): Share[] {
  const [[Q, gQ], [R, gR]] = partsOf(site)
  const pivots = array.diagonal(R)
  const { slope } = equations(
    {
      Q,
      R,
      gQ,
      gR,
      pivots,
      hasR: Boolean(site.parts[1]),
      least: leastOf(pivots),
      lower: lowerHalf(R.shape[0]),
    },
    {
      M: '(hasR ? R @ gR.T - gQ.T @ Q : -(gQ.T @ Q)) * lower',
      // A column that the others span has no direction of its own to move.
      regular: 'wd(R, abs(pivots) > least ? pivots : 1 / least)',
      slope: 'solve(regular, (gQ + Q @ (M + M.T)).T).T',
    },
  )
  return [() => slope]
}

function eigh(_: unknown, site: Site): Share[] {
  const [[values, gValues], [V, gV]] = partsOf(site)
  const { slope } = equations(
    { values, gValues, V, gV, least: leastOf(values) },
    {
      gaps: 'values - values↓',
      slope: 'V @ wd(abs(gaps) > least ? V.T @ gV / gaps : 0, gValues) @ V.T',
    },
  )
  return [() => ofLowerTriangle(slope)]
}

export const FACTORISATION_RULES = { solve, cholesky, qr, eigh }
