import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { fileKinds, MAX_FILE_BYTES, type Desktop, type Files, type OpenedFile } from '#shared/desktop'
import { UserError } from '#shared/errors'
import { formatBytes } from '#shared/format'
import { arraysFileFor } from '#shared/pipeline/arrays'

export function desktopFiles(desktop: Desktop): Files {
  async function call<Result>(method: keyof Files, ...args: unknown[]): Promise<Result> {
    const answer = await desktop.callFiles(method, args)
    if ('error' in answer) throw new UserError(answer.error)
    return answer.result as Result
  }
  return {
    open: (kind) => call('open', kind),
    save: (kind, { name, path, content, arrays }) => call('save', kind, { name, path, content, arrays }),
    chooseFolder: () => call('chooseFolder'),
    chooseFile: (kind) => call('chooseFile', kind),
    chooseNewFile: (kind, name) => call('chooseNewFile', kind, name),
    trustFolder: () => call('trustFolder'),
    reveal: (path) => call('reveal', path),
  }
}

const needsDesktop = (): Promise<never> => Promise.reject(new UserError('A browser cannot show folders.'))

function download(name: string, content: string | Uint8Array): void {
  const href = URL.createObjectURL(new Blob([content as BlobPart]))
  Object.assign(document.createElement('a'), { href, download: name }).click()
  URL.revokeObjectURL(href)
}

export function bytesOf(file: File): Promise<ArrayBuffer> {
  if (file.size <= MAX_FILE_BYTES) return file.arrayBuffer()
  throw new UserError(`${file.name} is larger than the limit of ${formatBytes(MAX_FILE_BYTES)}.`)
}

export async function readChosen(chosen: readonly File[], withArrays: boolean): Promise<OpenedFile> {
  const npz = chosen.find(({ name }) => withArrays && /\.npz$/i.test(name))
  const [file, ...more] = chosen.filter((each) => each !== npz)
  if (!file || more.length > 0) throw new UserError('Choose one pipeline file, with its .npz if it has one.')
  return {
    name: file.name,
    text: legacyHookDecode(await bytesOf(file)),
    arrays: npz && new Uint8Array(await bytesOf(npz)),
  }
}

/** A page cannot look beside a file, so a pipeline's .npz is chosen with it, and downloaded after it. */
export const browserFiles: Files = {
  async open(kind) {
    const multiple = kind === 'pipeline'
    const accept = [...fileKinds[kind].extensions, ...(multiple ? ['npz'] : [])]
      .map((extension) => `.${extension}`)
      .join()
    const input = Object.assign(document.createElement('input'), { type: 'file', accept, multiple })
    await new Promise((resolve) => Object.assign(input, { onchange: resolve, oncancel: resolve }).click())
    const chosen = [...(input.files ?? [])]
    return chosen.length === 0 ? null : readChosen(chosen, multiple)
  },
  async save(_kind, { name, content, arrays }) {
    download(name, content)
    if (arrays) download(arraysFileFor(name), arrays)
    return { name }
  },
  chooseFolder: needsDesktop,
  chooseFile: needsDesktop,
  chooseNewFile: needsDesktop,
  trustFolder: needsDesktop,
  reveal: needsDesktop,
}
