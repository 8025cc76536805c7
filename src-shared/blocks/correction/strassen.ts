import { z } from 'zod'
import { defineBlock } from '../define'

export default defineBlock({
  type: 'strassen',
  title: 'Strassen',
  family: 'correction',
  help: {
    summary:
      'Lowers the bill of every large matrix product before it, at the same error, for more calls and more ' +
      "wall time. Each product is split as many times as pays, within the round's limits on calls, time, set-up and " +
      'memory.',
    formula: String.raw`\operatorname{cost}(m, k, n) = 7 \operatorname{cost}\!\left(\tfrac m 2, \tfrac k 2, \tfrac n 2\right) + mk + kn + \tfrac 7 4 mn`,
    assumptions:
      'The extra rounding does not matter. Runs here use plain products, so the export differs from them by that rounding.',
    cost: 'A 1024³ product falls to 0.55 of its price at five levels and 0.49 at seven, for 12 calls a level and several times the wall time. A symmetric one falls to about 0.31.',
    source: "Strassen, 1969, in Winograd's form; batching in place after Puffi's Phase 2 entry.",
  },
  parameters: {
    levels: z
      .int()
      .min(1)
      .max(7)
      .default(5)
      .meta({
        title: 'Levels',
        description:
          "Each level takes up to an eighth off a product's FLOPs, and adds calls, time and memory. This is the " +
          'most that any product gets.',
      }),
    callPrice: z
      .number()
      .min(0)
      .max(1e10)
      .default(1e6)
      .meta({
        title: 'Price of a call',
        description:
          'Higher makes fewer calls and saves fewer FLOPs: raise it if unmetered time is tight. It is the FLOPs ' +
          'that each extra call must save. A round that bills calls sets a floor under it.',
        scale: 'log',
        range: [1e4, 1e8],
      }),
  },
  inputs: { estimate: 'estimate' },
  outputs: { estimate: 'estimate' },
  body: ({ estimate }, strassen) => ({ estimate: { ...estimate, strassen } }),
})
