import {
  add,
  argsort,
  concatenate,
  matmul,
  named,
  routine,
  slice,
  sum,
  take,
  zeros,
  type Tensor,
} from '../array'

export const rarelyFiringProduct = routine(
  'rarelyFiringProduct',
  "h @ W, where h's last columns rarely fire and are read only in the rows where they fire most.",
  ({ h, W, cold, share }: { h: Tensor; W: Tensor; cold: number; share: number }) => {
    const [rows, hot] = [h.shape[0], h.shape[1] - cold]
    const quiet = Math.floor(rows * (1 - share))
    if (quiet === 0) return matmul(h, W)
    const { rare } = named({ rare: slice(h, 1, hot) })
    const { order } = named({ order: argsort(sum(rare, 1)) })
    const { busy } = named({ busy: matmul(take(rare, slice(order, 0, quiet)), slice(W, 0, hot)) })
    const { spread } = named({
      spread: take(concatenate([zeros([quiet, W.shape[1]]), busy]), argsort(order)),
    })
    return add(matmul(slice(h, 1, 0, hot), slice(W, 0, 0, hot)), spread)
  },
)
