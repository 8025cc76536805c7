/** In a pipeline file, a Python estimator is named from that file's folder. In memory, its path is whole. */
import { dirname, isAbsolute, relative, resolve, sep } from 'node:path'
import type { Pipeline } from '#shared/pipeline/file'
import { withPythonFiles } from '#shared/pipeline/python'

/** As read from `path`. */
export function withFilesFrom(pipeline: Pipeline, path: string): Pipeline {
  return withPythonFiles(pipeline, (file) => (file.startsWith('~') ? file : resolve(dirname(path), file)))
}

/** To be written to `path`. */
export function withFilesFor(pipeline: Pipeline, path: string): Pipeline {
  const from = dirname(resolve(path))
  return withPythonFiles(pipeline, (file) =>
    isAbsolute(file) ? relative(from, file).replaceAll(sep, '/') || '.' : file,
  )
}
