/** Step 8: the source that a ReLU creates, and the star that goes with it. */
import { concatenate, equations, expand, full, routine, type Tensor } from '../../array'
import { lowRank } from './low-rank'
import type { Gains } from './settings'
import { lengthOf, padded, within, type Span } from './spans'
import { fitStar, starSlice, starTrace } from './star'

/** Outside these gates a neuron gets no source. That also keeps the chain stable. */
const GATES = { dead: 0.01, on: 0.997 }

interface LegInput extends Record<'C' | 'b' | 'x2' | 'Q' | 'd' | 'e' | 'f' | 'sf', Tensor> {
  hubs: Span
  gains: Gains
}

export const newbornLegs = routine(
  'newbornLegs',
  `The legs U and X for every neuron, and the leg U + X / (2 e) that can stand for both. The masks: hub gets a
repair, and bends also gets legs.`,
  ({ hubs, ...input }: LegInput) =>
    equations(
      { ...input, GATES, inSpan: padded(full([lengthOf(hubs)], 1), input.d.shape[0], hubs.start) },
      {
        kept: 'inSpan',
        hub: 'float32(d > GATES.dead)',
        keptHub: 'hub * kept',
        kinked: 'keptHub * (d < GATES.on)',
        bends: 'kinked * (e > 0)',
        half: 'bends / max(2 * e, 1e-30)',
        U: 'C * d',
        byRows: 'b * (gains.birthRows * d) + (x2 + Q) * (2 * gains.birthSquares * e)',
        X: 'wd(f↓ * byRows + b.T * (gains.birthColumns * e ⊗ e), sf - 2 * e * d)',
        merged: 'bends↓ * U + half↓ * X',
      },
    ),
)

interface StarInput extends Record<'C' | 'S' | 'gm' | 'gv' | 'pv' | 'd' | 'e', Tensor> {
  sweeps: number
  gain: number
}

export const nextStar = routine(
  'nextStar',
  'The star w after the ReLU, and ds, the slice that it adds beyond the gated slice of the star before it.',
  ({ sweeps, ...input }: StarInput) => {
    const { w, ds } = equations(
      { ...input, starSlice, starTrace, fit: (M: Tensor, y: Tensor) => fitStar({ M, y, sweeps }) },
      {
        gates: 'd ⊗ d',
        gated: 'C * gates',
        w: 'gain * fit(S, starTrace(e * gv / 2, gm * gates) + starTrace(d * pv, gated))',
        ds: 'starSlice(w, S) - starSlice(d * pv, gated)',
      },
    )
    return { w, ds }
  },
)

type RepairVectors = 'k3h' | 'z3' | 'd' | 'e' | 'hub' | 'keptHub'

interface RepairInput extends Record<RepairVectors | 'k21' | 'b' | 'ds' | 'U' | 'guess', Tensor> {
  X?: Tensor
  hubs: Span
  sweeps: number
}

export const repairOf = routine(
  'repairOf',
  `What the legs and the star leave wrong among the entries that repeat an index: rank 2, plus one row y that
keeps every column sum exact, plus the diagonal beta. Neurons that are not kept hand their sums to y.`,
  ({ hubs, sweeps, guess, ...input }: RepairInput) => {
    const at = (x: Tensor): Tensor => within(x, hubs)
    const { wrong, R0 } = equations(input, {
      byHub: input.X ? '(2 * e * diag(U) + diag(X))↓ * U + diag(U)↓ * X' : '(2 * e * diag(U))↓ * U',
      byOthers: input.X ? 'U * (e↓ * U + X)' : 'e↓ * U^2',
      wrong: 'wd(k21 - b * (d^2 ⊗ d), k3h - d^3 * z3) - byHub - byOthers.T - ds',
      R0: 'hub↓ * off(wrong)',
    })
    const low = lowRank({ M: at(R0), guess, sweeps })
    const { y, beta } = equations(
      { ...input, wrong, R0, low, at, wide: (x: Tensor) => padded(x, R0.shape[0], hubs.start) },
      {
        fitted: 'wide(rs(low.A * at(low.B.T)))',
        missing: 'cs(R0) - cs(low.A) @ low.B + (hub - keptHub) * diag(wrong)',
        y: '(missing + fitted) / max(sum(keptHub) - keptHub, 1)',
        beta: 'at(hub * (diag(wrong) - 3 * (fitted + y)))',
      },
    )
    return {
      A: concatenate([low.A, expand(at(input.hub), 1)], 1),
      B: concatenate([low.B, expand(y, 0)]),
      beta,
    }
  },
)
