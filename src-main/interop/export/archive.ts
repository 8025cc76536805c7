/** submission.tar.gz: regular files, and a manifest of their hashes. */
import { gzipSync } from 'node:zlib'
import { createTar } from 'nanotar'
import { z } from 'zod'
import { WHESTBENCH_VERSION } from '#shared/contest/official'
import { messageOf, UserError } from '#shared/errors'
import { FLOPSCOPE_VERSION } from '#shared/meter/prices'
import { ESTIMATOR_FILE, MANIFEST_FILE } from '#shared/pipeline/python'
import { sha256 } from '../../files/digest'
import { utcNow } from '../../files/python-json'
import { membersIn } from '../../files/tar'

export const archiveFile = 'submission.tar.gz'
export const estimatorFile = ESTIMATOR_FILE

/** Of a plain tar header. */
const longestName = 100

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
  return [...files, { name: MANIFEST_FILE, data: Buffer.from(JSON.stringify(manifest, null, 2)) }]
}

export function packArchive(members: NamedFile[]): Uint8Array {
  const long = members.find(({ name }) => Buffer.byteLength(name) > longestName)
  if (long)
    throw new UserError(`A path in the archive may have ${longestName} bytes, and ${long.name} has more.`)
  return gzipSync(createTar(members, { attrs: { mode: '644' } }))
}

const manifestSchema = z.object({
  schema_version: z.literal('1.0'),
  api_version: z.literal('2.0'),
  entrypoint: z.object({ module: z.string().min(1) }),
  files: z.array(z.object({ name: z.string(), sha256: z.string() })),
})
const manifestFaults: Record<string, string> = {
  schema_version: 'unsupported_schema_version',
  api_version: 'unsupported_api_version',
  entrypoint: 'missing_entrypoint',
}

/** The files that the manifest lists. A fault is named by the code that `whest validate-package` gives it. */
export function unpackArchive(archive: Uint8Array): NamedFile[] {
  const fault = (code: string, detail: string): UserError =>
    new UserError(`The archive is faulty (${code}): ${detail}.`)
  function attempt<Result>(code: string, read: () => Result): Result {
    try {
      return read()
    } catch (error) {
      throw fault(code, messageOf(error))
    }
  }
  const members = attempt('archive_unreadable', () => membersIn(archive))
  const manifest = members.find(({ name }) => name === MANIFEST_FILE)?.data
  if (!manifest) throw fault('missing_manifest', `it has no ${MANIFEST_FILE}`)
  const { data, error } = manifestSchema.safeParse(
    attempt('invalid_manifest_json', () => JSON.parse(Buffer.from(manifest).toString())),
  )
  if (error) {
    const key = String(error.issues[0].path[0] ?? 'files')
    throw fault(manifestFaults[key] ?? 'invalid_files', `its manifest's ${key} is not as the grader needs it`)
  }
  const files = data.files.map(({ name, sha256: stated }) => {
    const member = members.find((candidate) => candidate.name.replace(/\/$/, '') === name)
    if (name.endsWith('/') || member?.isFolder) throw fault('directory_entry', `${name} is a folder`)
    if (!member) throw fault('file_not_in_archive', `${name} is missing`)
    if (!member.data) throw fault('not_a_regular_file', `${name} is a link or the like`)
    if (sha256(member.data) !== stated)
      throw fault('sha256_mismatch', `${name} is not what the manifest says`)
    return { name, data: member.data }
  })
  const entry = `${data.entrypoint.module}.py`
  if (!members.some(({ name }) => name === entry))
    throw fault('missing_entrypoint_file', `it has no ${entry}`)
  return files
}
