import { expect, test } from 'vitest'
import { builtInBlocks } from '#shared/blocks/index'
import { resolveRound } from '#shared/contest/rounds'
import { presetNamed } from '#shared/pipeline/presets/index'
import { designOf } from '../../runtime/design'
import { measurements } from './readings'

function notes(round: 'phase1' | 'phase2', unmetered: number, wall = 1) {
  const design = designOf(
    presetNamed('covariance'),
    resolveRound({ round, width: 4, depth: 2 }),
    builtInBlocks,
  )
  const mlp = {
    flops_used: design.bill.flops,
    final_layer_mse: 1,
    residual_wall_time_s: unmetered,
    wall_time_s: wall,
  }
  const score = { failedMlps: 0, officialMse: 1, mlps: [{ flops: design.bill.flops, drawMse: [1] }] }
  const readings = measurements(design, score, { mlps: [mlp], config: {} })
  expect(readings.map(({ state }) => state)).not.toContain('fail')
  return readings.flatMap(({ note }) => note ?? []).join()
}

test('Verify says when a plain `whest run` on this machine would zero the MLP, and what to add', () => {
  expect(notes('phase2', 0.3)).toBe('')
  expect(notes('phase2', 0.39)).toContain('may zero')
  expect(notes('phase2', 0.77)).toContain('would zero the MLP; add --no-residual-wall-time-limit')
  expect(notes('phase2', 0.1, 130)).toContain('would zero the MLP; add --wall-time-limit')
  expect(notes('phase1', 0.77)).toBe('')
  expect(notes('phase1', 2.8)).toContain('would zero the MLP; add --lambda-flops-per-second 0')
})
