import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { fileKinds, MAX_FILE_BYTES, type Desktop, type Files } from '#shared/desktop'
import { UserError } from '#shared/errors'
import { formatBytes } from '#shared/format'

export function desktopFiles(desktop: Desktop): Files {
  async function call<Result>(method: keyof Files, ...args: unknown[]): Promise<Result> {
    const answer = await desktop.callFiles(method, args)
    if ('error' in answer) throw new UserError(answer.error)
    return answer.result as Result
  }
  return {
    open: (kind) => call('open', kind),
    save: (kind, { name, path, content }) => call('save', kind, { name, path, content }),
    chooseFolder: () => call('chooseFolder'),
    chooseFile: (kind) => call('chooseFile', kind),
    trustFolder: () => call('trustFolder'),
    reveal: (path) => call('reveal', path),
  }
}

const needsDesktop = (): Promise<never> => Promise.reject(new UserError('A browser cannot show folders.'))

export const browserFiles: Files = {
  async open(kind) {
    const accept = fileKinds[kind].extensions.map((extension) => `.${extension}`).join()
    const input = Object.assign(document.createElement('input'), { type: 'file', accept })
    await new Promise((resolve) => Object.assign(input, { onchange: resolve, oncancel: resolve }).click())
    const file = input.files?.item(0)
    if (!file) return null
    if (file.size > MAX_FILE_BYTES)
      throw new UserError(`${file.name} is larger than the limit of ${formatBytes(MAX_FILE_BYTES)}.`)
    return { name: file.name, text: legacyHookDecode(await file.arrayBuffer()) }
  },
  async save(_kind, { name, content }) {
    const href = URL.createObjectURL(new Blob([content as BlobPart]))
    Object.assign(document.createElement('a'), { href, download: name }).click()
    URL.revokeObjectURL(href)
    return { name }
  },
  chooseFolder: needsDesktop,
  chooseFile: needsDesktop,
  trustFolder: needsDesktop,
  reveal: needsDesktop,
}
