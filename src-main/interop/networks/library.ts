/** A user's own networks as MLPs, and the list of their files that have been opened here. */
import { statSync } from 'node:fs'
import { basename } from 'node:path'
import type { NetworksEntry } from '#shared/api/weights'
import type { Member } from '#shared/contest/member'
import type { MlpChoice, WeightsFile } from '#shared/contest/suite'
import { UserError } from '#shared/errors'
import { formatCount } from '#shared/format'
import { absolutePath } from '../../files/user-paths'
import type { Watcher } from '../../runtime/jobs'
import { runOnFile } from '../../runtime/run-on-file'
import type { Services } from '../../runtime/services'
import { asBytes, intactRows } from '../../store/intact'
import type { Store } from '../../store/store'

export interface OpenedNetworks {
  entry: NetworksEntry
  members: Member[]
}

/** Adds the file to the list. Undefined if it does not show its layout, and none is given. */
export async function openNetworks(
  services: Services,
  { path: typed, layout: given }: WeightsFile,
  watcher: Watcher,
): Promise<OpenedNetworks | undefined> {
  const { store } = services
  const path = absolutePath(typed)
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) throw new UserError(`There is no file ${path}.`)
  const file = { path, layout: given }
  const { width, depth, layout, digests } = await runOnFile(services, 'surveyNetworks', file, watcher)
  if (!layout) return undefined
  const entry: NetworksEntry = { file, width, depth, layout, count: digests.length }
  store.ifPossible(() =>
    store.run(
      'INSERT INTO networks VALUES (:path, :entry) ON CONFLICT DO UPDATE SET entry = :entry WHERE entry != :entry',
      {
        path,
        entry: JSON.stringify(entry),
      },
    ),
  )
  const members = digests.map((digest, row): Member => ({
    name: digests.length > 1 ? `${basename(path)} ${row + 1}` : basename(path),
    // Its draws follow from its weights, so they are the same whatever file it is in.
    mlp: {
      width,
      depth,
      seed: String(parseInt(digest.slice(0, 8), 16)),
      source: { kind: 'file', path, row, layout, digest },
    },
  }))
  return { entry, members }
}

/** The networks of several files as one suite. */
export async function loadNetworks(
  services: Services,
  { files, count, skip = 0 }: Extract<MlpChoice, { kind: 'weights' }>,
  watcher: Watcher,
): Promise<{ files: WeightsFile[]; members: Member[] }> {
  const opened: OpenedNetworks[] = []
  for (const file of files) {
    const one = await openNetworks(services, file, watcher)
    if (!one)
      throw new UserError(
        `Nothing in ${file.path} shows which way round its matrices are. Give the layout: in-out if a layer computes x @ W, as in the contest, or out-in if it computes W @ x, as in PyTorch. On the command line, that is --layout.`,
      )
    const [first, shape] = [opened[0] ?? one, one].map(({ entry }) => `${entry.width}×${entry.depth}`)
    if (shape !== first)
      throw new UserError(
        `A suite has one shape, but ${files[0].path} is ${first} and ${file.path} is ${shape}.`,
      )
    opened.push(one)
  }
  const members = opened.flatMap((one) => one.members)
  if (skip + (count ?? 1) > members.length)
    throw new UserError(
      `The weights are of only ${formatCount(members.length, 'network')}, not ${skip + (count ?? 1)}.`,
    )
  return { files: opened.map(({ entry }) => entry.file), members: members.slice(skip).slice(0, count) }
}

/** Newest first. */
export function listNetworks(store: Store): NetworksEntry[] {
  const sql = `SELECT ${asBytes('entry')} FROM networks ORDER BY rowid DESC`
  return intactRows<{ entry: NetworksEntry }>(store, sql).map(({ entry }) => entry)
}

export function forgetNetworks(store: Store, path: string): void {
  store.run('DELETE FROM networks WHERE path = :path', { path })
}
