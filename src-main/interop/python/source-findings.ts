/** What the grader would make of a submission's files, with nothing run. */
import { existsSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import type { Round } from '#shared/contest/rounds'
import { sum } from '#shared/contest/statistics'
import { messageOf } from '#shared/errors'
import { formatBytes, formatCount } from '#shared/format'
import type { Finding } from '#shared/meter/call-groups'
import { graderLimits } from '#shared/meter/limits'
import { ESTIMATOR_FILE, MANIFEST_FILE } from '#shared/pipeline/python'
import { scanPython, type Import } from '../../own-blocks/python/scan'
import type { PythonSource } from '../../runtime/python/estimator'
import { unpackArchive } from '../export/archive'
import { recordFile } from '../export/write'

/** Of the standard library, what Phase 2's rules forbid. */
const forbidden = new Set('ctypes threading _thread multiprocessing subprocess asyncio concurrent'.split(' '))
const newerThanGraders = new Set(['tomllib', 'annotationlib', 'compression'])
const contractTypes = new Set(['BaseEstimator', 'MLP', 'SetupContext', 'sdk', 'domain'])

const whole = { file: null, line: null }

function archiveFindings({ path, folder, isLone }: PythonSource): Finding[] {
  if (isLone || path === folder || !existsSync(path)) return []
  try {
    unpackArchive(readFileSync(path))
    return []
  } catch (error) {
    return [
      { level: 'error', ...whole, message: messageOf(error), remedy: 'Make it again with `whest package`.' },
    ]
  }
}

function sizeFindings({ files }: PythonSource): Finding[] {
  const counted = [...files].filter(([name]) => name !== MANIFEST_FILE)
  const bytes = sum(counted.map(([, data]) => data.length))
  const { archiveBytes, archiveFiles } = graderLimits
  const findings: Finding[] = counted
    .filter(([name]) => /\.(so|pyd|dll|dylib|whl)$/.test(name))
    .map(([file]) => ({
      ...{ level: 'warning', file, line: null },
      message: "It is compiled code, which Phase 2's rules forbid.",
      remedy: 'List it in .whestignore.',
    }))
  if (bytes <= archiveBytes && counted.length <= archiveFiles) return findings
  const message = `It has ${formatCount(counted.length, 'file')} and ${formatBytes(bytes)}, and the grader takes ${archiveFiles} and ${formatBytes(archiveBytes)}.`
  return [
    ...findings,
    { level: 'error', ...whole, message, remedy: 'List what it does not need in .whestignore.' },
  ]
}

/** A lone file is submitted alone, unless its folder shows that it has been packaged with the rest. */
function leftBehind({ isLone, folder, entry, neededAt }: PythonSource): Finding[] {
  const lists = [MANIFEST_FILE, recordFile].map((name) => join(folder, name)).filter(existsSync)
  const packaged = entry === ESTIMATOR_FILE ? lists.map((path) => readFileSync(path, 'utf8')).join() : ''
  return [...(isLone ? neededAt : [])]
    .filter(([name]) => !packaged.includes(name))
    .map(([name, at]) => ({
      level: name.endsWith('.py') || /\.np[yz]$/.test(name) ? 'error' : 'warning',
      ...at,
      message: `It needs ${name}, and a submission of ${entry} alone would leave that behind.`,
      remedy: `Check and package the whole folder${entry === ESTIMATOR_FILE ? '' : `, with this file as ${ESTIMATOR_FILE}`}.`,
    }))
}

function importFault(
  { module, names, isOptional }: Import,
  isShipped: (top: string) => boolean,
  library: ReadonlySet<string>,
  isStrict: boolean,
): Omit<Finding, 'file' | 'line'> | undefined {
  const [top, inner] = module.split('.')
  const rule = isStrict ? 'error' : 'warning'
  if (top === 'flopscope')
    return [inner, ...names].some((name) => name?.startsWith('_') && !name.endsWith('__'))
      ? {
          level: rule,
          message: "It reaches into flopscope, which Phase 2's rules forbid.",
          remedy: 'Use its public names alone.',
        }
      : undefined
  if (top === 'whestbench')
    return (inner ? [inner] : names).some((name) => !contractTypes.has(name))
      ? {
          level: 'warning',
          message: 'The grader promises only BaseEstimator, MLP and SetupContext of whestbench.',
          remedy: 'Import the rest under `if __name__ == "__main__":`.',
        }
      : undefined
  if (top === '' || isShipped(top)) return undefined
  if (forbidden.has(top))
    return {
      level: rule,
      message: `Phase 2's rules forbid ${top}, on pain of disqualification.`,
      remedy: 'Do without it.',
    }
  if (library.has(top) && !newerThanGraders.has(top)) return undefined
  const isArrays = /^(numpy|scipy|torch|jax)$/.test(top)
  return {
    level: isOptional || (isArrays && !isStrict) ? 'warning' : 'error',
    message: `It imports ${top}, which ${isArrays && !isStrict ? "Phase 2's" : 'the'} grader does not have${isOptional ? ', so there it takes its fallback' : ''}.`,
    remedy: isArrays
      ? 'Use flopscope.numpy and flopscope.stats.'
      : 'If it is a module of yours, ship it in the folder.',
  }
}

/** Of the files that the entry can reach. `library` names the standard modules, where they are known. */
export function codeFindings(
  source: PythonSource,
  round: Round,
  library: readonly string[] | undefined,
): Finding[] {
  const names = [...source.files.keys()]
  const isShipped = (top: string): boolean =>
    names.some((name) => name.replace(/\.py$/, '').split('/').includes(top))
  const standard = new Set(library)
  const reached = new Set([source.entry])
  const findings: Finding[] = []
  for (const file of reached) {
    const { imports, lines, strings } = scanPython(source.files.get(file)!)
    const words = new Set([
      ...imports.flatMap(({ module, names }) => [...module.split('.'), ...names]),
      ...strings.map(({ text }) => basename(text, '.py')),
    ])
    for (const name of names)
      if (name.endsWith('.py') && words.has(basename(name.replace(/\/__init__\.py$/, ''), '.py')))
        reached.add(name)
    for (const statement of library ? imports : []) {
      const fault = importFault(statement, isShipped, standard, round.lambdaFlopsPerSecond === 0)
      if (fault) findings.push({ ...fault, file, line: statement.line })
    }
    lines.forEach((text, at) => {
      if (/(?<!\bself)\.shape\s*=(?!=)/.test(text))
        findings.push({
          ...{ level: 'warning', file, line: at + 1 },
          message: "It sets a shape, which raises on the grader's arrays whenever this line is reached.",
          remedy: 'Use x = x.reshape(…).',
        })
    })
  }
  return findings
}

export function packageFindings(source: PythonSource): Finding[] {
  return [...archiveFindings(source), ...sizeFindings(source), ...leftBehind(source)]
}
