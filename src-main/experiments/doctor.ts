/** What works on this machine. */
import { availableParallelism, cpus, totalmem } from 'node:os'
import type { Diagnosis } from '#shared/api/design'
import { messageOf } from '#shared/errors'
import { formatBytes, formatCount } from '#shared/format'
import manifest from '../../package.json'
import { findHarness } from '../interop/harness/python'
import { ownBlocks } from '../own-blocks/index'
import type { Services } from '../runtime/services'

async function tried(name: string, probe: () => Diagnosis[] | Promise<Diagnosis[]>): Promise<Diagnosis[]> {
  try {
    return await probe()
  } catch (error) {
    return [{ name, state: 'broken', detail: messageOf(error) }]
  }
}

async function gpuSpeed(pool: Services['pool']): Promise<Diagnosis[]> {
  const { gpu, cpu, agrees } = await pool.run('timeGpu', null, { urgent: true })
  const rate = (flops: number): string => `${Number((flops / 1e9).toPrecision(3))} GFLOP/s`
  const ratio =
    gpu > cpu ? `${(gpu / cpu).toFixed(1)} times faster` : `${(cpu / gpu).toFixed(1)} times slower`
  const detail = agrees
    ? `${rate(gpu)} on a forward pass with its transfers, ${ratio} than the CPU's ${rate(cpu)}`
    : "its results differ from the CPU's, so do not use the gpu back end"
  return [{ name: 'gpu speed', state: agrees ? 'ok' : 'broken', detail }]
}

async function backEnds(pool: Services['pool']): Promise<Diagnosis[]> {
  const statuses = await pool.run('describeBackends', null, { urgent: true })
  const found = statuses.map(({ name, available, detail }): Diagnosis => ({
    name: `${name} back end`,
    state: available ? 'ok' : name === 'gpu' ? 'absent' : 'broken',
    detail,
  }))
  if (!statuses.every(({ available }) => available)) return found
  return [...found, ...(await tried('gpu speed', () => gpuSpeed(pool)))]
}

export async function diagnose({ store, pool, home }: Services): Promise<Diagnosis[]> {
  const machine = `${cpus()[0]?.model.trim()}, ${formatCount(availableParallelism(), 'core')}, ${formatBytes(totalmem())}`
  const found = await Promise.all([
    tried('back ends', () => backEnds(pool)),
    tried('store', () => {
      const { runs } = store.transaction(() =>
        store.get<{ runs: number }>('SELECT count(*) AS runs FROM runs')!,
      )
      return [{ name: 'store', state: 'ok', detail: `${store.path}, ${formatCount(runs, 'run')}` }]
    }),
    tried('official harness', async () => {
      const harness = await findHarness(home)
      const detail = harness
        ? `whestbench ${harness.whestbench} and flopscope ${harness.flopscope}, in ${harness.python}`
        : 'only `export --verify` and `run estimator.py` need it, and they offer to install it'
      return [{ name: 'official harness', state: harness ? 'ok' : 'absent', detail }]
    }),
    tried('own blocks', () =>
      ownBlocks(home).faults.map((detail) => ({ name: 'own blocks', state: 'broken', detail })),
    ),
  ])
  return [
    {
      name: 'whetstone',
      state: 'ok',
      detail: `${manifest.version} on Node ${process.versions.node}, ${process.platform} ${process.arch}`,
    },
    { name: 'machine', state: 'ok', detail: machine },
    ...found.flat(),
  ]
}
