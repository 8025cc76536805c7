import {
  add,
  argsort,
  concatenate,
  constant,
  equations,
  expand,
  matmul,
  named,
  routine,
  slice,
  sum,
  take,
  type Tensor,
} from '../array'

export const rarelyFiringProduct = routine(
  'rarelyFiringProduct',
  "h @ W, where h's last columns rarely fire and are read only in the rows where they fire most. The other rows share their mean.",
  ({ h, W, cold, share }: { h: Tensor; W: Tensor; cold: number; share: number }) => {
    const [rows, hot] = [h.shape[0], h.shape[1] - cold]
    const quiet = Math.floor(rows * (1 - share))
    if (quiet === 0) return matmul(h, W)
    const { rare } = named({ rare: slice(h, 1, hot) })
    const { order } = named({ order: argsort(sum(rare, 1)) })
    const { busy } = named({ busy: take(rare, slice(order, 0, quiet)) })
    const { typical } = equations({ rare, busy, quiet }, { typical: '(cs(rare) - cs(busy)) / quiet' })
    const { table } = named({ table: matmul(concatenate([expand(typical, 0), busy]), slice(W, 0, hot)) })
    const rowOfRank = constant(
      Array.from({ length: rows }, (_, rank) => Math.max(0, rank - quiet + 1)),
      [rows],
      'int64',
    )
    const { spread } = named({ spread: take(table, take(rowOfRank, argsort(order))) })
    return add(matmul(slice(h, 1, 0, hot), slice(W, 0, 0, hot)), spread)
  },
)
