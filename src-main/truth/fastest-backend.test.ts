import { setTimeout as delay } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { rounds } from '#shared/contest/rounds'
import { rootMlp } from '#shared/contest/seeds'
import { fastestBackend } from './fastest-backend'

/** A machine with a GPU that takes 50 ms or more for a piece of 65,536 points. */
function winnerOn(cores: number, cpuSecondsPerPoint: number, change = {}) {
  const answers: Record<string, () => unknown> = {
    chooseBackend: () => 'gpu',
    truthPiece: () => delay(50),
    truthPilot: () => ({ worth: 0.75, variances: [1], secondsPerPoint: cpuSecondsPerPoint }),
  }
  const runner = { size: cores, run: async (name: string) => answers[name]() }
  return fastestBackend({ runner, isLocal: true, ...change } as never, rootMlp(rounds.phase1, '1'))
}

test('a GPU is used only where it beats all the cores together', async () => {
  expect(await winnerOn(1, 1e-4)).toMatchObject({ backend: 'gpu' })
  expect(await winnerOn(256, 1e-4)).toEqual({ backend: 'cpu' })
  expect(await winnerOn(1, 1e-4, { method: 'int8' })).toEqual({ backend: 'cpu' })
  expect(await winnerOn(1, 1e-4, { isLocal: false })).toEqual({ backend: 'cpu' })
})
