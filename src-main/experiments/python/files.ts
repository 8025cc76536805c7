/** Opening a Python estimator, and showing its files. Nothing here runs one. */
import { mkdirSync } from 'node:fs'
import { basename, join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import type { PythonFiles } from '#shared/api/python'
import { UserError } from '#shared/errors'
import type { Pipeline } from '#shared/pipeline/file'
import { isPythonName, pythonFileOf, pythonPipeline } from '#shared/pipeline/python'
import { sha256 } from '../../files/digest'
import { allowPython, refusalOf, sourcesOf, type Home } from '../../own-blocks/python/bind'

export const openPython = (place: Home, path: string): Pipeline =>
  pythonPipeline(allowPython(place, path).path)

export function openPythonCopy(place: Home, name: string, data: Buffer): Pipeline {
  if (!isPythonName(name)) throw new UserError(`${name} is not a .py file or a .tar.gz.`)
  const folder = join(place.home, 'dropped', sha256(data).slice(0, 12))
  mkdirSync(folder, { recursive: true })
  writeFileAtomic.sync(join(folder, basename(name)), data)
  return { ...openPython(place, join(folder, basename(name))), name }
}

export function pythonFiles(place: Home, pipeline: Pipeline): PythonFiles[] {
  const sources = sourcesOf(place, pipeline)
  return pipeline.blocks.flatMap((block) => {
    const source = sources.get(pythonFileOf(block)!)
    if (!source || source instanceof Error) return []
    const { path, folder, digest, entry, files, hashes } = source
    const names = [entry, ...[...files.keys()].filter((name) => name.endsWith('.py') && name !== entry)]
    const mayRun = !refusalOf(place, source)
    return {
      ...{ block: block.id, path, folder, digest, mayRun },
      codeDigest: sha256(names.map((name) => hashes[name]).join()),
      texts: mayRun ? names.map((file) => ({ file, text: new TextDecoder().decode(files.get(file)) })) : [],
    }
  })
}
