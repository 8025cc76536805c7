import { existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { app, dialog, shell, type BrowserWindow } from 'electron'
import writeFileAtomic from 'write-file-atomic'
import { z } from 'zod'
import {
  fileKinds,
  MAX_FILE_BYTES,
  type Desktop,
  type FileKind,
  type FileName,
  type Files,
  type FileToSave,
  type OpenedFile,
} from '#shared/desktop'
import { causeOf, explained, messageOf, UserError } from '#shared/errors'
import { arraysOf } from '#shared/pipeline/arrays'
import { parsePipeline, pipelineText } from '#shared/pipeline/file'
import { BLOCK_SUFFIX, trust } from '../own-blocks/folders'
import { homeFolder } from '../store/store'
import { readArraysFile, readPipelineFile, writePipelineFile } from '../files/pipeline-file'
import { readTextFile } from '../files/text-file'
import type { RecentFiles } from './recent-files'

const kindSchema = z.enum(Object.keys(fileKinds) as FileKind[])
const fileSchema = z.object({
  name: z.string(),
  path: z.string().optional(),
  content: z.union([z.string(), z.instanceof(Uint8Array)]),
  arrays: z.instanceof(Uint8Array).optional(),
})
const requestSchema = z.discriminatedUnion('method', [
  z.object({ method: z.literal(['open', 'chooseFile']), args: z.tuple([kindSchema]) }),
  z.object({ method: z.literal('chooseNewFile'), args: z.tuple([kindSchema, z.string()]) }),
  z.object({ method: z.literal('save'), args: z.tuple([kindSchema, fileSchema]) }),
  z.object({ method: z.literal(['chooseFolder', 'trustFolder']), args: z.tuple([]) }),
  z.object({ method: z.literal('reveal'), args: z.tuple([z.string()]) }),
])

function readWithArrays(path: string): Omit<OpenedFile, 'name'> {
  const pipeline = readPipelineFile(path)
  // A copy, since the whole buffer behind a view would be sent to the page.
  const arrays =
    pipeline.arrays && arraysOf(pipeline).size > 0
      ? new Uint8Array(readArraysFile(path, pipeline.arrays))
      : undefined
  return { text: pipelineText(pipeline), arrays }
}

/** Reads and writes for the page, but only files that the user picked in a dialog or a menu. */
export class UserFiles implements Files {
  /** Folders to write into, Python files to run and weights to read. */
  readonly pickedForEngine = new Set<string>()
  /** The only files that are saved again with no dialog. */
  private readonly pipelines: Set<string>

  constructor(
    private readonly window: BrowserWindow,
    private readonly recent: RecentFiles,
    private readonly folders: RecentFiles,
  ) {
    this.pipelines = new Set(recent.paths)
  }

  async answer(request: unknown): ReturnType<Desktop['callFiles']> {
    try {
      const { method, args } = requestSchema.parse(request)
      return { result: await Reflect.apply(this[method], this, args) }
    } catch (error) {
      return { error: messageOf(explained(error, homeFolder())) }
    }
  }

  async open(kind: FileKind): Promise<OpenedFile | null> {
    const path = await this.askForFile(kind)
    return path === null ? null : this.read(kind, path)
  }

  async read(kind: FileKind, path: string): Promise<OpenedFile> {
    const content = kind === 'pipeline' ? readWithArrays(path) : { text: readTextFile(path, MAX_FILE_BYTES) }
    return { ...this.remember(kind, path), ...content }
  }

  async save(kind: FileKind, { name, path, content, arrays }: FileToSave): Promise<FileName | null> {
    const target =
      path !== undefined && this.pipelines.has(path) ? path : await this.askWhereToSave(kind, name)
    if (!target) return null
    const written =
      kind === 'pipeline'
        ? writePipelineFile(target, parsePipeline(String(content)), arrays)
        : writeFileAtomic(target, Buffer.from(content))
    await written.catch((error) => {
      throw new UserError(`Cannot save ${target}, which is left as it was: ${causeOf(error)}.`)
    })
    return this.remember(kind, target)
  }

  async chooseFolder(): Promise<string | null> {
    const folder = await this.askForFolder()
    if (folder !== null) this.pickedForEngine.add(folder)
    return folder
  }

  async chooseFile(kind: FileKind): Promise<string | null> {
    return this.pickFile(await this.askForFile(kind))
  }

  async chooseNewFile(kind: FileKind, name: string): Promise<string | null> {
    return this.pickFile(await this.askWhereToSave(kind, name))
  }

  async trustFolder(): Promise<string | null> {
    const folder = await this.askForFolder()
    if (folder === null) return null
    const { response } = await dialog.showMessageBox(this.window, {
      type: 'warning',
      message: `Trust ${folder}?`,
      detail: `Every *${BLOCK_SUFFIX} file in it, and any put there later, will run as a program with your rights, as will any Python estimator there that you run in a pipeline. Trust it only if you trust everyone who can write to it.`,
      buttons: ['Cancel', 'Trust This Folder'],
      defaultId: 0,
      cancelId: 0,
      noLink: true,
    })
    if (response === 0) return null
    trust(homeFolder(), folder)
    return folder
  }

  async reveal(path: string): Promise<void> {
    shell.showItemInFolder(path)
  }

  private pickFile(path: string | null): string | null {
    if (!path) return null
    this.folders.add(dirname(path))
    this.pickedForEngine.add(path)
    return path
  }

  private async askForFile(kind: FileKind): Promise<string | null> {
    const { filePaths } = await dialog.showOpenDialog(this.window, {
      defaultPath: this.lastFolder(),
      filters: [fileKinds[kind], { name: 'All files', extensions: ['*'] }],
      properties: ['openFile'],
    })
    return filePaths.at(0) ?? null
  }

  private async askForFolder(): Promise<string | null> {
    const { filePaths } = await dialog.showOpenDialog(this.window, {
      defaultPath: this.lastFolder(),
      properties: ['openDirectory', 'createDirectory'],
    })
    if (filePaths.length === 0) return null
    this.folders.add(filePaths[0])
    return filePaths[0]
  }

  private async askWhereToSave(kind: FileKind, name: string): Promise<string> {
    const { filePath } = await dialog.showSaveDialog(this.window, {
      defaultPath: join(this.lastFolder(), basename(name)),
      filters: [fileKinds[kind]],
      properties: ['createDirectory', 'showOverwriteConfirmation'],
    })
    return filePath
  }

  /** From Electron 43, a dialog that is given no folder opens in Downloads every time. */
  private lastFolder(): string {
    return this.folders.paths.find((folder) => existsSync(folder)) ?? app.getPath('home')
  }

  private remember(kind: FileKind, path: string): FileName {
    this.folders.add(dirname(path))
    if (kind === 'pipeline') {
      this.pipelines.add(path)
      this.recent.add(path)
    }
    return { name: basename(path), path }
  }
}
