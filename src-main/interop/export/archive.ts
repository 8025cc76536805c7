/** submission.tar.gz: regular files at the root, and a manifest of their hashes. */
import { gunzipSync, gzipSync } from 'node:zlib'
import { createTar, parseTar } from 'nanotar'
import { WHESTBENCH_VERSION } from '#shared/contest/official'
import { messageOf, UserError } from '#shared/errors'
import { FLOPSCOPE_VERSION } from '#shared/meter/prices'
import { sha256 } from '../../files/digest'
import { utcNow } from '../../files/python-json'

export const archiveFile = 'submission.tar.gz'
export const estimatorFile = 'estimator.py'
const manifestFile = 'manifest.json'

export interface NamedFile {
  name: string
  data: Uint8Array
}

/** The files and their manifest. */
export function membersOf(files: readonly NamedFile[]): NamedFile[] {
  const manifest = {
    schema_version: '1.0',
    api_version: '2.0',
    entrypoint: { module: 'estimator', class: 'Estimator' },
    // The grader's own version.
    python: { min_version: '3.10' },
    files: files.map(({ name, data }) => ({ name, sha256: sha256(data) })),
    created_at_utc: utcNow(),
    packager_version: '0.1.0',
    whestbench_version: WHESTBENCH_VERSION,
    flopscope_version: FLOPSCOPE_VERSION,
    python_version: 'unknown',
    numpy_version: 'unknown',
  }
  return [...files, { name: manifestFile, data: Buffer.from(JSON.stringify(manifest, null, 2)) }]
}

export function packArchive(members: NamedFile[]): Uint8Array {
  return gzipSync(createTar(members, { attrs: { mode: '644' } }))
}

/** The files that the manifest lists. A fault is named by the code that `whest validate-package` gives it. */
export function unpackArchive(archive: Uint8Array): NamedFile[] {
  const fault = (code: string, detail: string): UserError =>
    new UserError(`The archive is faulty (${code}): ${detail}.`)
  let members: ReturnType<typeof parseTar<never, { metaOnly: false }>>
  try {
    members = parseTar(new Uint8Array(gunzipSync(archive)))
  } catch (error) {
    throw fault('archive_unreadable', messageOf(error))
  }
  const manifest = members.find(({ name }) => name === manifestFile)
  if (!manifest) throw fault('missing_manifest', `it has no ${manifestFile}`)
  const { files } = JSON.parse(manifest.text) as { files: { name: string; sha256: string }[] }
  return files.map(({ name, sha256: stated }) => {
    const member = members.find((candidate) => candidate.name === name)
    if (name.endsWith('/') || member?.type === 'directory')
      throw fault('directory_entry', `${name} is a folder`)
    if (!member?.data) throw fault('file_not_in_archive', `${name} is missing`)
    if (sha256(member.data) !== stated)
      throw fault('sha256_mismatch', `${name} is not what the manifest says`)
    return { name, data: member.data }
  })
}
