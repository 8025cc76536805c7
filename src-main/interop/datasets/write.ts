/** MLPs and their truth as a dataset folder that the official harness reads. */
import { existsSync, readdirSync, statSync } from 'node:fs'
import { mkdir, mkdtemp, rename, rm, rmdir, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { rootMlp, type Mlp } from '#shared/contest/seeds'
import { UserError } from '#shared/errors'
import { formatCount } from '#shared/format'
import type { Watcher } from '../../runtime/jobs'
import type { Services } from '../../runtime/services'
import type { Member } from '#shared/contest/member'
import type { Reference } from '#shared/contest/mlp-score'
import { absolutePath, writing } from '../../files/user-paths'
import { pythonJsonText, utcNow } from '../../files/python-json'
import { metadataFile } from './files'
import { datasetSchemaVersion, defaultSplit, seedProtocols, shardName } from './metadata'

/** Call it before baking, so that no work is spent on a folder that will be refused. */
export function newDatasetFolder(path: string): string {
  const folder = absolutePath(path)
  if (existsSync(folder) && (!statSync(folder).isDirectory() || readdirSync(folder).length > 0))
    throw new UserError(`${folder} exists already. A dataset needs a new or empty folder.`)
  return folder
}

/**
 * Protocol 3.0 where each MLP follows from a root seed. Otherwise 2.0, which stores `mlp.seed` itself, so
 * that the harness hands an estimator the same seed as we do.
 */
function seeding(mlps: Mlp[]): { version: '2.0' | '3.0'; column: string[]; seed?: string | null } {
  const roots = mlps.flatMap((mlp) =>
    mlp.source.kind === 'root' && rootMlp(mlp, mlp.source.seed).seed === mlp.seed ? [mlp.source.seed] : [],
  )
  if (roots.length === mlps.length) return { version: '3.0', column: roots }
  const [{ source }] = mlps
  return {
    version: '2.0',
    column: mlps.map(({ seed }) => seed),
    seed: source.kind === 'suite' ? source.seed : null,
  }
}

export async function writeDataset(
  { pool }: Services,
  path: string,
  members: readonly Member[],
  truths: readonly Reference[],
  { signal, progress }: Watcher,
): Promise<string> {
  const folder = newDatasetFolder(path)
  const { width, depth } = members[0].mlp
  const { version, column, seed } = seeding(members.map(({ mlp }) => mlp))
  const rows = members.map(({ mlp, name }, index) => {
    const { means, noiseFloors, variances } = truths[index]
    const finalVariance = variances!.at(-1)!
    const samples = finalVariance / noiseFloors.at(-1)! || 1
    return { mlp, name, seed: column[index], means: Float32Array.from(means), finalVariance, samples }
  })
  const metadata = {
    schema_version: datasetSchemaVersion,
    format: 'hf-datasets-parquet',
    backend: 'whetstone',
    seed_protocol: { name: seedProtocols[version], version },
    seed,
    created_at_utc: utcNow(),
    split: defaultSplit,
    config: 'default',
    n_mlps: rows.length,
    n_samples: Math.max(1, Math.round(Math.min(...rows.map(({ samples }) => samples)))),
    width,
    depth,
  }
  const card = `---\nconfigs:\n- config_name: default\n  data_files:\n  - split: ${defaultSplit}\n    path: data/${defaultSplit}-*.parquet\n---\n
A WhestBench dataset of ${formatCount(rows.length, 'MLP')} of width ${width} and depth ${depth}, baked by Whetstone.
Its truth is at least as precise as ${metadata.n_samples} plain samples.\n`

  return writing(folder, async () => {
    await mkdir(dirname(folder), { recursive: true })
    // Written aside and moved in, so that a stopped bake leaves no half of a dataset.
    const aside = await mkdtemp(join(dirname(folder), `.${basename(folder)}-`))
    try {
      const draft = join(aside, 'dataset')
      await mkdir(join(draft, 'data'), { recursive: true })
      await pool.run(
        'writeShard',
        { path: join(draft, shardName(defaultSplit, 0, 1)), rows },
        { signal, onProgress: progress },
      )
      await writeFile(join(draft, metadataFile), pythonJsonText(metadata))
      await writeFile(join(draft, 'README.md'), card)
      if (existsSync(folder)) await rmdir(folder)
      await rename(draft, folder)
      return folder
    } finally {
      await rm(aside, { recursive: true, force: true })
    }
  })
}
