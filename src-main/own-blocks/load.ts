// From a TypeScript file to a block. Sucrase removes the types and keeps every line where it was.
import { createRequire } from 'node:module'
import { basename, dirname, join } from 'node:path'
import { compileFunction } from 'node:vm'
import type * as Sucrase from 'sucrase'
import { z } from 'zod'
import { FAMILIES, PORT_TYPES } from '#shared/blocks/declaration'
import type { Block, PortRecord } from '#shared/blocks/define'
import { wrapFunctions } from '#shared/blocks/ports'
import * as publicLanguage from '#shared/blocks/public'
import { messageOf } from '#shared/errors'
import { parseOrExplain } from '#shared/explain'
import { readTextFile } from '../files/text-file'
import { BLOCK_SUFFIX } from './folders'
import { errorAt, guarded, OWN_FRAME } from './guard'

const MAX_SOURCE_BYTES = 4 * 2 ** 20

// Nothing type-checks a user's file before it loads, and the window relies on these.
const portSchema = z.object({
  name: z.string().regex(/^[A-Za-z]\w*$/),
  type: z.enum(Object.keys(PORT_TYPES)),
})
const text = z.string()
const declarationSchema = z.object({
  title: text.min(1),
  family: z.enum(FAMILIES),
  help: z.object({ summary: text, formula: text, assumptions: text, cost: text, source: text }),
  parameters: z.array(z.object({ kind: z.enum(['integer', 'number', 'boolean', 'choice', 'text']) })),
  inputs: z.array(portSchema),
  outputs: z.array(portSchema).min(1),
})

type Exports = Record<string, unknown>

export function loadBlock(path: string): Block {
  return guarded(path, () => {
    const block = evaluate(path, new Map()).default as Block | undefined
    if (!block?.declaration) throw new Error('it needs `export default defineBlock({ … })`.')
    const type = basename(path, BLOCK_SUFFIX)
    if (block.declaration.type !== type) throw new Error(`its type must be '${type}', like the file's name.`)
    parseOrExplain(declarationSchema, block.declaration, 'Bad declaration')
    return {
      ...block,
      body: (...args) =>
        guardOutputs(
          path,
          guarded(path, () => block.body(...args)),
        ),
    }
  })
}

/** Steps and point sets are functions that other blocks call later. */
function guardOutputs(path: string, outputs: PortRecord): PortRecord {
  if (Object(outputs) !== outputs) throw errorAt(path, 'the body must return an object of its outputs.')
  const guard = (value: object): object => wrapFunctions(value, (call) => guarded(path, call))
  return Object.fromEntries(Object.entries(outputs).map(([name, value]) => [name, value && guard(value)]))
}

function evaluate(path: string, evaluated: Map<string, Exports>): Exports {
  const exports = {}
  evaluated.set(path, exports)
  const require = (name: string): Exports => {
    if (name === 'whetstone') return strict(publicLanguage, name)
    const sibling = /^\.\/([^/\\]+?)(\.[jt]s)?$/.exec(name)
    if (!sibling) throw new Error(`a block can import 'whetstone' and files beside it, not '${name}'.`)
    const other = join(dirname(path), `${sibling[1]}.ts`)
    return evaluated.get(other) ?? evaluate(other, evaluated)
  }
  compileFunction(javaScriptOf(path), ['require', 'exports'], { filename: OWN_FRAME + path })(
    require,
    exports,
  )
  return exports
}

/** A misspelt import would otherwise be undefined, and fail later under a generated name. */
function strict(module: Exports, name: string): Exports {
  return new Proxy({ ...module, __esModule: true } as Exports, {
    get(target, key: string) {
      if (!Object.hasOwn(target, key)) throw new Error(`'${name}' has no "${key}".`)
      return target[key]
    },
  })
}

function javaScriptOf(path: string): string {
  const source = readTextFile(path, MAX_SOURCE_BYTES)
  // Loaded only now, so that no command pays for it unless there are blocks.
  const { transform }: typeof Sucrase = createRequire(import.meta.url)('sucrase')
  try {
    return transform(source, { transforms: ['typescript', 'imports'], disableESTransforms: true }).code
  } catch (error) {
    const { loc } = error as { loc?: { line: number } }
    throw errorAt(loc ? `${path}:${loc.line}` : path, messageOf(error).replace(/ \(\d+:\d+\)$/, ''))
  }
}
