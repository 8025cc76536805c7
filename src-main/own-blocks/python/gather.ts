/** Which files make up an estimator, by their paths within its folder. */
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { join, posix } from 'node:path'
import { UserError } from '#shared/errors'
import { formatBytes, formatInteger } from '#shared/format'
import type { PythonSource } from '../../runtime/python/estimator'
import { scanPython, type Scan } from './scan'

/** Five times the grader's, and more. */
export const sourceLimits = { files: 1000, bytes: 256 * 2 ** 20 }

export interface Gathered extends Pick<PythonSource, 'files' | 'neededAt'> {
  /** The folders and files that decided which those are. */
  consulted: string[]
}

/** What `whest package` leaves out of a folder. */
const ignored = `.git .hg .svn .venv venv env __pycache__ *.pyc *.pyo .mypy_cache .pytest_cache .ruff_cache
  .ipynb_checkpoints .DS_Store *.tar.gz *.tgz *.zip .whestignore .gitignore manifest.json`.split(/\s+/)
const secret = `.env .env.* *.pem *.key *.p12 *.pfx *.keystore *.jks id_rsa* id_dsa* id_ecdsa* id_ed25519*
  .netrc .pypirc .npmrc .aws .ssh .gnupg credentials credentials.*`.split(/\s+/)

/** As Python's fnmatch, in which a star also takes slashes. */
function matcher(patterns: readonly string[]): (name: string) => boolean {
  const expressions = patterns.map((pattern) =>
    pattern.replace(/\[(!?)(\w(?:-\w)?|\w+)\]|\*+|\W/g, (token, not, set) =>
      set ? `[${not && '^'}${set}]` : token[0] === '*' ? '.*' : token === '?' ? '.' : `\\${token}`,
    ),
  )
  const expression = new RegExp(`^(?:${expressions.join('|')})$`)
  return (name) => patterns.length > 0 && expression.test(name)
}

const isSecret = (name: string): boolean => matcher(secret)(name.toLowerCase())

function reader(folder: string): Gathered & { add(name: string): Buffer } {
  const files = new Map<string, Buffer>()
  let bytes = 0
  return {
    files,
    consulted: [],
    neededAt: new Map(),
    add(name) {
      bytes += statSync(join(folder, name)).size
      if (bytes > sourceLimits.bytes || files.size >= sourceLimits.files)
        throw new UserError(
          `An estimator may have ${formatInteger(sourceLimits.files)} files and ${formatBytes(sourceLimits.bytes)}, and ${join(folder, name)} takes it past that. Name its .py file alone, or list what a folder should leave out in .whestignore.`,
        )
      return files.set(name, readFileSync(join(folder, name))).get(name)!
    },
  }
}

/** What `whest package` would take. */
export function gatherFolder(folder: string): Gathered {
  const gathered = reader(folder)
  const lists = ['.gitignore', '.whestignore'].map((name) => join(folder, name)).filter(existsSync)
  const patterns = lists
    .flatMap((path) => readFileSync(path, 'utf8').split('\n'))
    .map((line) => line.trim().replace(/\/+$/, ''))
    .filter((line) => line && !line.startsWith('#'))
  const isIgnored = matcher([...ignored, ...patterns])
  const walk = (within: string): void => {
    gathered.consulted.push(join(folder, within))
    for (const entry of readdirSync(join(folder, within), { withFileTypes: true })) {
      const name = posix.join(within, entry.name)
      if (isIgnored(entry.name) || isSecret(entry.name)) continue
      if (entry.isDirectory()) walk(name)
      else if (entry.isFile() && !isIgnored(name)) gathered.add(name)
    }
  }
  walk('')
  gathered.consulted.push(...lists)
  return gathered
}

/** The files that importing a module from `within` may run. */
function filesOfModule(within: string, dotted: string): string[] {
  const parts = dotted.split('.').filter(Boolean)
  return parts.flatMap((_, last) => {
    const path = posix.join(within, ...parts.slice(0, last + 1))
    return [`${path}.py`, `${path}/__init__.py`]
  })
}

/** Whether a string may name a file. Where it is partly made at run time, only arrays and close matches count. */
function naming(text: string): (name: string) => boolean {
  const pattern = text.replace(/\{[^}]*\}|%\d*[sd]/g, '*').replace(/^(?=[._].*np[yz]$)/, '*')
  const isPattern = pattern.includes('*') && /\.np[yz]$|^\w+\*.*\.(?!py$)\w+$/.test(pattern)
  return isPattern ? matcher([pattern]) : (name) => name === text
}

/** A lone file, the modules beside it that it imports, and the files there that their strings name. */
export function gatherAround(folder: string, entry: string): Gathered {
  const gathered = reader(folder)
  const scans = new Map<string, Scan>([[entry, scanPython(gathered.add(entry))]])
  const listings = new Map<string, string[]>([['', readdirSync(folder)]])
  const kindOf = (name: string): ReturnType<typeof statSync> =>
    statSync(join(folder, name), { throwIfNoEntry: false })

  function take(name: string, file: string, line: number): void {
    if (gathered.files.has(name) || name.startsWith('..') || !existsSync(join(folder, name))) return
    if (name.split('/').some(isSecret)) return
    if (kindOf(name)?.isDirectory() && !listings.has(name) && !ignored.includes(posix.basename(name)))
      listings.set(name, readdirSync(join(folder, name)))
    if (!kindOf(name)?.isFile()) return
    const data = gathered.add(name)
    gathered.neededAt.set(name, { file, line })
    if (name.endsWith('.py')) scans.set(name, scanPython(data))
  }

  // A string may name a folder in which an earlier one names a file.
  for (let known = 0; known < listings.size;) {
    known = listings.size
    for (const [file, { imports, strings, lines }] of scans) {
      const importsByName = lines.some((text) => /import_module|__import__/.test(text))
      const named = importsByName ? strings.map(({ text, line }) => ({ module: text, names: [], line })) : []
      for (const { module, names, line } of [...imports, ...named]) {
        const levels = /^\.*/.exec(module)![0].length
        const starts = levels > 0 ? [posix.join(file, '../'.repeat(levels))] : [...listings.keys()]
        for (const start of starts)
          for (const dotted of [module, ...names.map((name) => `${module}.${name}`)])
            for (const name of filesOfModule(start, dotted)) take(name, file, line)
      }
      for (const { text, line } of strings)
        for (const isNamed of text.split(/[/\\]+/).map(naming))
          for (const [within, names] of listings)
            for (const name of names.filter(isNamed)) take(posix.join(within, name), file, line)
    }
  }
  gathered.consulted.push(...[...listings.keys()].map((within) => join(folder, within)))
  return gathered
}
