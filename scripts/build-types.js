// Writes the library's types to out/types. Apart from the build, which a clone repeats at each change.
import { execFileSync } from 'node:child_process'
import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

const root = join(import.meta.dirname, '..')
const folder = join(root, 'out/types')

rmSync(folder, { recursive: true, force: true })
execFileSync(
  process.execPath,
  ['node_modules/typescript/bin/tsc', '-p', 'src-main/library/tsconfig.types.json', '--outDir', folder],
  { cwd: root, stdio: ['ignore', 2, 2] },
)
// Our imports have no extension. In a CommonJS scope they resolve under every `moduleResolution`.
const scope = { type: 'commonjs', imports: { '#shared/*': './src-shared/*.d.ts' } }
writeFileSync(join(folder, 'package.json'), JSON.stringify(scope))
