// What a page may ask of the desktop app, beside the engine: native dialogs, files that the user chose, menus.

export const fileKinds = {
  pipeline: { name: 'Whetstone pipeline', extensions: ['json'] },
  json: { name: 'JSON', extensions: ['json'] },
  html: { name: 'HTML report', extensions: ['html'] },
  csv: { name: 'CSV table', extensions: ['csv'] },
  python: { name: 'Python estimator', extensions: ['py', 'gz', 'tgz'] },
  weights: { name: 'Network weights', extensions: ['npz', 'safetensors'] },
  arrays: { name: 'NumPy arrays', extensions: ['npz'] },
  archive: { name: 'Submission archive', extensions: ['gz'] },
  png: { name: 'PNG image', extensions: ['png'] },
  svg: { name: 'SVG image', extensions: ['svg'] },
}
export type FileKind = keyof typeof fileKinds

export const MAX_FILE_BYTES = 64 * 2 ** 20

/** `path` is known in the desktop app alone. */
export interface FileName {
  name: string
  path?: string
}

export interface OpenedFile extends FileName {
  text: string
  /** The .npz that came with a pipeline. */
  arrays?: Uint8Array
}

/** With the `path` of a pipeline opened or saved earlier, saving asks nothing. */
export interface FileToSave extends FileName {
  content: string | Uint8Array
  /** The .npz that goes beside a pipeline. */
  arrays?: Uint8Array
}

export type MenuCommand =
  | { name: 'new' | 'open' | 'save' | 'save-as' | 'undo' | 'redo' | 'run' | 'stop' | 'commands' }
  | { name: 'open-file'; file: OpenedFile }
  /** Anything but a pipeline file that was dropped on the window. */
  | { name: 'open-dropped'; path: string }

/** Each gives null when the user cancels. */
export interface Files {
  open(kind: FileKind): Promise<OpenedFile | null>
  save(kind: FileKind, file: FileToSave): Promise<FileName | null>
  chooseFolder(): Promise<string | null>
  /** Asks for a file that the engine is to read or run, and gives its path. */
  chooseFile(kind: FileKind): Promise<string | null>
  /** Asks where the engine is to write a file, offering `name`. */
  chooseNewFile(kind: FileKind, name: string): Promise<string | null>
  /** Asks for a folder of blocks, and then whether their code may run. The page has no say in either. */
  trustFolder(): Promise<string | null>
  /** Shows a file or folder in the system's file manager. */
  reveal(path: string): Promise<void>
}

/** What the preload script gives the page, as `window.desktop`. */
export interface Desktop {
  sendToEngine(text: string): void
  onEngineMessage(listener: (text: string) => void): void
  onEngineRestart(listener: () => void): void
  onMenuCommand(listener: (command: MenuCommand) => void): void
  callFiles(method: keyof Files, args: unknown[]): Promise<{ result: unknown } | { error: string }>
}
