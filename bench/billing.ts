// What bills.bench.ts times. It is bundled first, as the app is, since tsx slows every closure.
import '../src-main/files/shipped-arrays'
import { rounds } from '#shared/contest/rounds'
import { bill } from '#shared/meter/bill'
import { compile } from '#shared/pipeline/compile'
import { presets } from '#shared/pipeline/presets/index'

export const billings = presets.map(({ pipeline, round }) => ({
  preset: pipeline.name,
  billed: () => bill(compile(pipeline, rounds[round]), rounds[round]),
}))
