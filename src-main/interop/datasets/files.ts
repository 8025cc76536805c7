/** A dataset's files, wherever they are. Only the byte ranges that are asked for are ever read. */
import { existsSync, readdirSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { asyncBufferFromFile, type AsyncBuffer } from 'hyparquet'
import { UserError } from '#shared/errors'
import { stampOf } from '../../files/digest'
import { absolutePath } from '../../files/user-paths'

export const metadataFile = 'metadata.json'

export interface DatasetFiles {
  /** The absolute folder, or the hf:// address with its revision. */
  source: string
  /** Changes whenever the content does. */
  version: string
  /** Whether reading its weights means downloading them. */
  isRemote: boolean
  /** The size of each file, by its path within the dataset. */
  sizes: Record<string, number>
  open(path: string): Promise<AsyncBuffer>
  /** The path of the whole file on this machine. */
  onDisk(path: string): Promise<string>
}

export function isDatasetFile(path: string): boolean {
  return path === metadataFile || /^data\/[\w-]+\.parquet$/.test(path)
}

export function folderFiles(path: string): DatasetFiles {
  const given = absolutePath(path)
  if (!existsSync(given)) {
    const hint = /^[\w.-]+\/[\w.-]+(@|$)/.test(path) ? ` For one on Hugging Face, write hf://${path}.` : ''
    throw new UserError(`There is no dataset folder ${given}.${hint}`)
  }
  const folder = basename(given) === metadataFile ? dirname(given) : given
  if (!statSync(folder).isDirectory())
    throw new UserError(`${folder} is a file. A dataset is a folder that holds ${metadataFile} and data/.`)
  if (!existsSync(join(folder, metadataFile)))
    throw new UserError(`${folder} is not a dataset: it has no ${metadataFile}.`)
  const shards = existsSync(join(folder, 'data')) ? readdirSync(join(folder, 'data')) : []
  const stats = [metadataFile, ...shards.map((name) => `data/${name}`)]
    .filter(isDatasetFile)
    .flatMap((name) => {
      const stat = statSync(join(folder, name), { throwIfNoEntry: false })
      return stat ? [{ name, size: stat.size }] : []
    })
  return {
    source: folder,
    version: stats.map(({ name }) => stampOf(join(folder, name))).join(),
    isRemote: false,
    sizes: Object.fromEntries(stats.map(({ name, size }) => [name, size])),
    open: (name) => asyncBufferFromFile(join(folder, name)),
    onDisk: async (name) => join(folder, name),
  }
}
