/** Stage 8: the legs of the source that a ReLU creates. */
import { equations, routine, type Tensor } from '../../../array'
import type { Gains } from '../gains'
import { maskOf, type Span } from '../../spans'

/** Outside these gates a neuron gets no source. That also keeps the chain stable. */
const GATES = { dead: 0.01, on: 0.997 }

interface LegInput extends Record<'C' | 'b' | 'x2' | 'Q' | 'd' | 'e' | 'f' | 'sf', Tensor> {
  hubs: Span
  gains: Gains
}

export const newbornLegs = routine(
  'newbornLegs',
  `The third cumulant that this ReLU creates: the legs U and X for every neuron, and the leg U + X / (2 e) that
can stand for both. The masks: hub gets a repair, and bends also gets legs.`,
  ({ hubs, ...input }: LegInput) =>
    equations(
      { ...input, GATES, inSpan: maskOf(hubs, input.d.shape[0]) },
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
export type NewbornLegs = ReturnType<typeof newbornLegs>
