import { eigh, formula, named, routine, type Tensor } from '../array'
import { VARIANCE_FLOOR } from './gaussian'

/** Eigenvalues are raised to this share of their mean, which is about where float32 data stops resolving them. */
const EIGENVALUE_FLOOR = 1e-7

export const symmetricRoot = routine(
  'symmetricRoot',
  'The square root of a covariance matrix, or of its inverse, with tiny eigenvalues floored.',
  ({ M, inverse }: { M: Tensor; inverse: boolean }) => {
    const scope = { ...named(eigh(M)), least: EIGENVALUE_FLOOR, floor: VARIANCE_FLOOR }
    const { root } = named({ root: formula('sqrt(max(values, least * mean(values) + floor))', scope) })
    return formula(inverse ? '(vectors / root) @ vectors.T' : '(vectors * root) @ vectors.T', {
      ...scope,
      root,
    })
  },
)
