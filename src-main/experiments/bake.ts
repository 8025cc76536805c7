/** Samples a suite's ground truth ahead of its runs, and may write both as a dataset. */
import type { Bake, BakedMlp, BakeRequest } from '#shared/api/truth'
import type { Member } from '#shared/contest/member'
import type { Truth } from '#shared/contest/truth'
import { UserError } from '#shared/errors'
import type { Watcher } from '../runtime/jobs'
import type { Services } from '../runtime/services'
import { ensureTruth, estimateBake, type TruthOptions } from '../truth/ensure'
import { addInto, rowsOf } from '../truth/sampling/vectors'
import { indexMembers } from '../truth/suite-index'
import { forgetBake, rememberBake } from '../truth/unfinished'
import { resolveSuite, truthOf } from './suites'

function summaryOf(
  { name, truth: own }: Member,
  { noiseFloors, samples, finalVariance, reused }: Truth,
): BakedMlp {
  const noiseFloor = noiseFloors.at(-1)!
  const isOutdone = own !== undefined && own.noiseFloors.at(-1)! < noiseFloor
  return { name, noiseFloor, samples, finalVariance, reused, isOutdone }
}

function valuesOf({ means, groups, noiseFloors }: Truth): BakedMlp['values'] {
  const width = groups[0].length
  const halves = [new Float64Array(width), new Float64Array(width)]
  groups.forEach((group, index) => addInto(halves[index % 2], group, 2 / groups.length))
  return {
    noiseFloors,
    means: rowsOf(means, width).map((layer) => [...layer]),
    finalHalves: halves.map((half) => [...half]),
  }
}

export async function bake(services: Services, request: BakeRequest, watcher: Watcher<Bake>): Promise<Bake> {
  const { store } = services
  const { truth, backend, output } = request
  const datasets = output === undefined ? undefined : await import('../interop/datasets/write')
  const folder = datasets?.newDatasetFolder(output!)
  const { members, suite } = await resolveSuite(services, request.suite, watcher)
  const mlps = members.map(({ mlp }) => mlp)
  const options: TruthOptions = { ...services, backend, signal: watcher.signal, onProgress: watcher.progress }
  if (request.dryRun) return { estimate: await estimateBake(mlps, truth, options), mlps: [], dataset: null }

  const ready: BakedMlp[] = []
  const soFar = (): Bake => ({ estimate: null, mlps: ready.filter(Boolean), dataset: null })
  options.onTruth = (index, baked) => {
    ready[index] = {
      ...summaryOf(members[index], baked),
      ...(request.withValues && { values: valuesOf(baked) }),
    }
    watcher.partial?.(soFar)
  }
  indexMembers(store, members, truth)
  const id = rememberBake(store, { suite, truth }, mlps)
  await ensureTruth(mlps, truth, options).catch((error) => {
    // One that is refused would be refused again.
    if (error instanceof UserError && !watcher.signal.aborted) store.ifPossible(() => forgetBake(store, id))
    throw error
  })
  forgetBake(store, id)
  if (!datasets) return soFar()

  await datasets.writeDataset(
    services,
    folder!,
    members,
    await truthOf(services, members, request, watcher),
    watcher,
  )
  const { openDataset } = await import('../interop/datasets/library')
  return { ...soFar(), dataset: (await openDataset(services, { source: folder! }, watcher)).source }
}
