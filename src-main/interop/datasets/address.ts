/** Addresses on the Hugging Face Hub. */
import { join } from 'node:path'
import { UserError } from '#shared/errors'

export interface HubAddress {
  repo: string
  revision: string
}

const name = String.raw`\w[\w.-]*/\w[\w.-]*`
const hubPattern = new RegExp(String.raw`^hf://(?:datasets/(?=.*/))?(${name})(?:@(\w[\w./-]*?))?/?$`)
const pagePattern = new RegExp(
  String.raw`^https://(?:huggingface|hf)\.co/datasets/(${name})(?:/tree/(\w[\w.-]*)(?:/data)?)?/?(?:[?#].*)?$`,
)

/** Reads `hf://owner/repo@revision`, or the address of the dataset's web page. Undefined for a folder. */
export function parseHubAddress(source: string): HubAddress | undefined {
  const text = source.trim()
  if (!/^\w{2,}:\/\//.test(text)) return undefined
  const [, repo, revision = 'main'] = hubPattern.exec(text) ?? pagePattern.exec(text) ?? []
  if (!repo) throw new UserError(`"${text}" is not a dataset's address. Write hf://owner/repo@revision.`)
  return { repo, revision }
}

export function hubSource({ repo, revision }: HubAddress): string {
  return `hf://${repo}@${revision}`
}

/** Where what has been downloaded is kept. */
export function cacheFolder(home: string, { repo, revision }: HubAddress): string {
  return join(home, 'datasets', encodeURIComponent(`${repo}@${revision}`))
}
