import { copyFileSync, existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { FLOPSCOPE_VERSION } from '#shared/meter/prices'
import { projectRoot, python, toolFolders } from '#test/tools'
import { systemPython } from '../../src-main/interop/harness/python'
import { run } from '../run'

/** Makes the virtual environment with the official harness, again whenever its pins change. */
export async function setUpHarness(): Promise<void> {
  const wanted = join(projectRoot, 'test-support', 'requirements.txt')
  const installed = join(toolFolders.harness, 'requirements.txt')
  if (existsSync(installed) && readFileSync(installed).equals(readFileSync(wanted))) return

  const base = await systemPython()
  console.error(`Installing the official harness in ${toolFolders.harness}`)
  // An earlier one may have been made from a Python that is too old.
  run(base, ['-m', 'venv', '--clear', toolFolders.harness])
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
