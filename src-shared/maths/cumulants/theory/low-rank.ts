import { loop, matmul, named, qr, routine, transpose, type Tensor } from '../../../array'
import { first } from '../../spans'

export const lowRank = routine(
  'lowRank',
  'Factors with A @ B near the best approximation of M that has the rank of `guess`, by subspace iteration.',
  ({ M, guess, sweeps }: { M: Tensor; guess: Tensor; sweeps: number }) => {
    let B = first(guess, Math.min(guess.shape[0], ...M.shape))
    let A = B
    loop('sweep', 0, sweeps, () => {
      A = qr(matmul(M, transpose(B))).Q
      B = matmul(transpose(A), M)
      named({ A, B })
    })
    return { A, B }
  },
)
