// What each preset asks of the link between the host and a GPU, for one MLP. These are counts, and need no GPU.
import { resolveRound, rounds } from '#shared/contest/rounds'
import { formatBytes, formatInteger } from '#shared/format'
import { compile } from '#shared/pipeline/compile'
import { presets } from '#shared/pipeline/presets/index'
import { roundChoiceOf } from '#shared/pipeline/round'
import { trafficOf } from '#test/gpu-traffic'
import { report } from './measure'

const rows = []
for (const { pipeline } of presets) {
  const round = pipeline.round ? resolveRound(roundChoiceOf(pipeline)!) : rounds.phase2
  const { tripsByLayer, bytesUp, bytesDown, kernels, hostFlops, deviceFlops } = await trafficOf(
    compile(pipeline, round),
  )
  rows.push({
    preset: `\`${pipeline.name}\``,
    shape: `${round.width}×${round.depth}`,
    'round trips': tripsByLayer.reduce((total, trips) => total + trips),
    'most in a layer': Math.max(...tripsByLayer),
    up: formatBytes(bytesUp),
    down: formatBytes(bytesDown),
    kernels: formatInteger(kernels),
    'host GFLOP': hostFlops / 1e9,
    'device GFLOP': deviceFlops / 1e9,
  })
}
report('Transfers and host work on the GPU back end', rows)
