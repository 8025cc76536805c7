// Lets `npm start` and `npm test` work on a fresh clone, and after a pull that changes the packages.
import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'

const packagesIn = (lockFile) =>
  existsSync(lockFile) ? JSON.parse(readFileSync(lockFile, 'utf8')).packages : {}
const installed = packagesIn('node_modules/.package-lock.json')
const isComplete = Object.entries(packagesIn('package-lock.json')).every(
  ([path, { version, optional }]) => path === '' || optional || installed[path]?.version === version,
)

if (!isComplete)
  execFileSync(
    process.execPath,
    [process.env.npm_execpath, 'ci', '--include=dev', '--no-audit', '--no-fund'],
    {
      stdio: 'inherit',
    },
  )
