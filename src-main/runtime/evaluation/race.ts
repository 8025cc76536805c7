/** A program's race between the CPU and the GPU. */
import { hash } from 'node:crypto'
import type { Program } from '#shared/array/program'
import type { Inputs } from '../../backends/backend'
import { agreeToRounding, type Race } from '../gpu-judge'
import type { Watcher } from '../jobs'
import type { TaskOutput, TaskRunner } from '../tasks/index'
import { packed } from '../tasks/packed'
import type { Question } from './plan'
import type { Spread } from './resources'

const structures = new WeakMap<Program, string>()

/** Equal for programs that differ in their numbers alone, as those of a fit do. They run the same kernels. */
export function structureOf(program: Program): string {
  if (!structures.has(program)) {
    const lines = program.nodes.map(({ op, shape, dtype, inputs }) => `${op} ${shape} ${dtype} ${inputs}`)
    structures.set(program, hash('sha1', lines.join()))
  }
  return structures.get(program)!
}

/** Each side runs the whole program twice, with nothing cached, and the second time counts. */
export function raceOf(
  pool: TaskRunner,
  { design: { program, hashes }, mlp, nodes = [program.output] }: Question,
  inputs: () => Inputs | Promise<Inputs> | undefined,
  { processes, threads }: Spread,
  progress: Watcher['progress'],
): Race<TaskOutput<'predict'>> {
  return {
    async lap(backend, signal) {
      progress({ fraction: null, label: `Timing the ${backend.toUpperCase()}` })
      const key = hash('sha1', `race ${structureOf(program)} ${nodes.map((id) => hashes.digests[id])}`)
      const task = {
        key,
        program: packed(program),
        wanted: [...nodes],
        inputs: await inputs(),
        mlp,
        seed: mlp.seed,
        backend,
      }
      await pool.run('predict', task, { signal, threads, affinity: key })
      const startedAt = performance.now()
      const result = await pool.run('predict', task, { signal, threads, affinity: key })
      const seconds = (performance.now() - startedAt) / 1000 / (backend === 'cpu' ? processes : 1)
      return { result, seconds: 'error' in result ? Infinity : seconds }
    },
    agrees: (gpu, cpu) =>
      'error' in cpu
        ? 'error' in gpu
        : 'values' in gpu && cpu.values.every((data, at) => agreeToRounding(gpu.values[at], data)),
  }
}
