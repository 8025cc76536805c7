/** Opening a Python estimator, from a dialog or by dropping it. */
import { toBase64 } from '@exodus/bytes/base64.js'
import { useEventListener } from '@vueuse/core'
import { UserError } from '#shared/errors'
import type { Pipeline } from '#shared/pipeline/file'
import { isPythonName } from '#shared/pipeline/python'
import { api, isDesktop } from '../bridge'
import { bytesOf, readChosen } from '../bridge/files'
import { openFile, openPipeline } from './files'
import { usePython } from './python'
import { attempt } from './toasts'

async function openPicked(pipeline: Pipeline): Promise<void> {
  openPipeline(pipeline)
  await usePython().picked()
}

export const openPython = async (path: string): Promise<void> => openPicked(await api.openPython({ path }))

async function openInBrowser(dropped: File[]): Promise<void> {
  if (dropped.some(({ name }) => /\.json$/i.test(name))) return openFile(await readChosen(dropped, true))
  const [file] = dropped
  if (dropped.length > 1 || !isPythonName(file.name))
    throw new UserError(
      'A browser takes one .py file or .tar.gz. For a folder, type its path under Data, Imports.',
    )
  const base64 = toBase64(new Uint8Array(await bytesOf(file)))
  await openPicked(await api.openPythonCopy({ name: file.name, base64 }))
}

/** The desktop app hears of a drop by itself, with the file's path, and sends a command. */
export function useDropping(): void {
  const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes('Files') ?? false
  useEventListener('dragover', (event) => hasFiles(event) && event.preventDefault())
  useEventListener('drop', (event) => {
    if (!hasFiles(event)) return
    event.preventDefault()
    if (!isDesktop) void attempt(() => openInBrowser([...event.dataTransfer!.files]))
  })
}
