import { copyFileSync, existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { FLOPSCOPE_VERSION } from '#shared/meter/prices'
import { findOnPath, projectRoot, python, toolFolders } from '#test/tools'
import { run } from '../run'

/** Makes the virtual environment with the official harness, again whenever its pins change. */
export function setUpHarness(): void {
  const wanted = join(projectRoot, 'test-support', 'requirements.txt')
  const installed = join(toolFolders.harness, 'requirements.txt')
  if (existsSync(installed) && readFileSync(installed).equals(readFileSync(wanted))) return

  const systemPython = findOnPath('python3', 'python')
  if (!systemPython) throw new Error('The tests need Python 3.10 or later, to run the official harness.')
  console.error(`Installing the official harness in ${toolFolders.harness}`)
  run(systemPython, ['-m', 'venv', toolFolders.harness])
  const install = ['-m', 'pip', 'install', '--quiet', '--disable-pip-version-check']
  run(python, [...install, '--requirement', wanted])
  run(python, [
    ...install,
    '--upgrade',
    '--target',
    toolFolders.graderClient,
    `flopscope-client==${FLOPSCOPE_VERSION}`,
  ])
  copyFileSync(wanted, installed)
}
