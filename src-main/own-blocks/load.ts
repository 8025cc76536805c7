// From a TypeScript file to a block. Sucrase removes the types and keeps every line where it was.
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { compileFunction } from 'node:vm'
import type * as Sucrase from 'sucrase'
import type { PortType } from '#shared/blocks/declaration'
import type { Block, PortRecord } from '#shared/blocks/define'
import { wrapFunctions } from '#shared/blocks/ports'
import * as publicLanguage from '#shared/blocks/public'
import { messageOf } from '#shared/errors'
import { readTextFile } from '../files/text-file'
import { holdTo, type SourceText } from './breach'
import { outputsSchema, portContracts, specSchema, typeSchema } from './contract'
import { BLOCK_SUFFIX } from './folders'
import { errorAt, guarded, OWN_FRAME, suspect } from './guard'

const MAX_SOURCE_BYTES = 4 * 2 ** 20

/** A block's file and every file that it imports, by name, exactly as they were run. */
export interface Source {
  folder: string
  texts: ReadonlyMap<string, string>
}

export interface OwnBlock extends Block {
  source?: Source
}

type Exports = Record<string, unknown>

export function loadBlock(
  type: string,
  folder: string,
  read = (name: string): string => readTextFile(join(folder, name), MAX_SOURCE_BYTES),
): OwnBlock {
  const texts = new Map<string, string>()
  const modules = new Map<string, Exports>()
  /** The file in which each block was defined, which may be a helper. */
  const origins = new Map<unknown, SourceText>()

  function evaluate(name: string): Exports {
    const file = { path: join(folder, name), text: read(name) }
    const exports = {}
    texts.set(name, file.text)
    modules.set(name, exports)
    const defineBlock: typeof publicLanguage.defineBlock = (spec) => {
      holdTo(specSchema, spec, file, ['defineBlock'], 'the declaration')
      const block = publicLanguage.defineBlock(spec)
      origins.set(block.body, file)
      return block
    }
    const require = (wanted: string): Exports => {
      if (wanted === 'whetstone') return strict({ ...publicLanguage, defineBlock, equations }, wanted)
      const sibling = /^\.\/([^/\\]+?)(\.[jt]s)?$/.exec(wanted)
      if (!sibling) throw new Error(`a block can import 'whetstone' and files beside it, not '${wanted}'.`)
      return modules.get(`${sibling[1]}.ts`) ?? evaluate(`${sibling[1]}.ts`)
    }
    compileFunction(javaScriptOf(file), ['require', 'exports'], { filename: OWN_FRAME + file.path })(
      require,
      exports,
    )
    return exports
  }

  const name = type + BLOCK_SUFFIX
  const path = join(folder, name)
  return guarded(path, () => {
    const block = evaluate(name).default as Block | undefined
    if (!block?.declaration) throw new Error('it needs `export default defineBlock({ … })`.')
    const file = origins.get(block.body) ?? { path, text: texts.get(name)! }
    holdTo(typeSchema(type), block.declaration, file, ['defineBlock'], 'the declaration')
    return {
      ...block,
      body: guardBody(block, file),
      arrays: guardArrays(block, file),
      source: { folder, texts },
    }
  })
}

function guardBody({ body, declaration }: Block, file: SourceText): Block['body'] {
  const schema = outputsSchema(declaration.outputs)
  return (...args) =>
    guarded(file.path, (): PortRecord => {
      const outputs = body(...args)
      holdTo(schema, outputs, file, ['body', 'return'], 'what the body returns')
      return Object.fromEntries(
        declaration.outputs.map(({ name, type }) => [name, guardFunctions(outputs[name]!, type, file)]),
      )
    })
}

function guardArrays({ arrays }: Block, { path }: SourceText): Block['arrays'] {
  const guard = (rules: object): object => wrapFunctions(rules, (call) => guarded(path, call))
  return Object.fromEntries(
    Object.entries(arrays).map(([name, rules]) => [name, guard(rules) as typeof rules]),
  )
}

/** Steps and point sets hold functions that other blocks call later. */
function guardFunctions(value: object, type: PortType, file: SourceText): object {
  return wrapFunctions(value, (call, name) =>
    guarded(file.path, () => {
      const result = call()
      const schema = portContracts[type].results?.[name]
      if (schema) holdTo(schema, result, file, ['body', name], `what ${name} returns`)
      return result
    }),
  )
}

/** A misspelt equation is undefined, which fails only where it is used, if it is. */
const equations: typeof publicLanguage.equations = (scope, lines) =>
  new Proxy(publicLanguage.equations(scope, lines), {
    get(results, key) {
      if (typeof key === 'string' && !(key in results))
        suspect(`there is no equation "${key}". There are: ${Object.keys(results).join(', ')}.`)
      return Reflect.get(results, key)
    },
  })

/** A misspelt import would otherwise be undefined, and fail later under a generated name. */
function strict(module: Exports, name: string): Exports {
  return new Proxy({ ...module, __esModule: true } as Exports, {
    get(target, key: string) {
      if (!Object.hasOwn(target, key)) throw new Error(`'${name}' has no "${key}".`)
      return target[key]
    },
  })
}

function javaScriptOf({ path, text }: SourceText): string {
  // Loaded only now, so that no command pays for it unless there are blocks.
  const { transform }: typeof Sucrase = createRequire(import.meta.url)('sucrase')
  try {
    return transform(text, { transforms: ['typescript', 'imports'], disableESTransforms: true }).code
  } catch (error) {
    const { loc } = error as { loc?: { line: number } }
    throw errorAt(loc ? `${path}:${loc.line}` : path, messageOf(error).replace(/ \(\d+:\d+\)$/, ''))
  }
}
