import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { builtInBlocks } from '#shared/blocks/index'
import { UserError } from '#shared/errors'
import { resourcePath } from '../paths'
import { BLOCK_SUFFIX } from './folders'

/** Writes a working block to start from, and gives its path. It overwrites nothing. */
export function scaffoldBlock(name: string, folder: string): string {
  if (!/^[a-z][a-z0-9]*(-[a-z0-9]+)*$/.test(name) || name.length > 40)
    throw new UserError(
      "A block's name is up to 40 small letters, digits and hyphens, such as my-correction.",
    )
  if (builtInBlocks.has(name)) throw new UserError(`"${name}" is a built-in block. Choose another name.`)
  const path = join(folder, name + BLOCK_SUFFIX)
  if (existsSync(path)) throw new UserError(`${path} already exists.`)

  const title = name[0].toUpperCase() + name.slice(1).replaceAll('-', ' ')
  const template = readFileSync(resourcePath('template.block.ts'), 'utf8')
  mkdirSync(folder, { recursive: true })
  writeFileSync(path, template.replace("'template'", `'${name}'`).replace("'Template'", `'${title}'`))
  describeTypes(folder)
  return path
}

/** Tells an editor where the types of 'whetstone' are. The desktop app has none, and leaves that to an npm install. */
function describeTypes(folder: string): void {
  const path = join(folder, 'tsconfig.json')
  const types = resourcePath('../src-shared/blocks/public.ts')
  if (existsSync(path) || !existsSync(types)) return
  const compilerOptions = {
    target: 'ES2023',
    module: 'ESNext',
    moduleResolution: 'Bundler',
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    paths: { whetstone: [types] },
  }
  writeFileSync(path, `${JSON.stringify({ compilerOptions, include: ['*.ts'] }, null, 2)}\n`)
}
