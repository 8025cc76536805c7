// Lets `npm start` and `npm test` work on a fresh clone, and after a pull that changes the packages.
import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'

const packagesIn = (lockFile) =>
  existsSync(lockFile) ? JSON.parse(readFileSync(lockFile, 'utf8')).packages : {}
const installed = packagesIn('node_modules/.package-lock.json')
const isComplete = Object.entries(packagesIn('package-lock.json')).every(
  ([path, { version, optional }]) => path === '' || optional || installed[path]?.version === version,
)

if (!isComplete) {
  console.error("Installing Whetstone's packages…")
  // Errors alone. The lock has settled all that npm would warn of: tools that ask for Node 22, and run on 20.
  const quietly = ['--loglevel=error', '--no-audit', '--no-fund']
  execFileSync(process.execPath, [process.env.npm_execpath, 'ci', '--include=dev', ...quietly], {
    stdio: ['ignore', 2, 2],
  })
}
