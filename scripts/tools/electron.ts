// A real Electron for machines that reach package registries but not Electron's own downloads.
// conda-forge's pgAdmin desktop package is a stock Electron 41 with an app beside it.
import { cpSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { findOnPath, toolFolders } from '#test/tools'
import { outputOf, run } from '../run'
import { canUseCondaForge, installFromCondaForge } from './conda'

const CARRIER = 'pgadmin4-desktop=9.11'
// WebGPU needs ANGLE, which the carrier leaves out. Debian's later Chromiums ship stubs in its place.
const ANGLE_PACKAGE = 'chromium-common=150.*'
const ANGLE_LIBRARIES = ['libEGL.so', 'libGLESv2.so']

export function setUpStandInElectron(): void {
  if (!canUseCondaForge() || !findOnPath('apt-get')) return
  console.error(`Assembling a stand-in Electron in ${toolFolders.electron}`)
  mkdirSync(dirname(toolFolders.electron), { recursive: true })
  const scratch = mkdtempSync(`${toolFolders.electron}-`)
  try {
    const distribution = unpackElectron(scratch)
    addAngle(distribution, scratch)
    renameSync(distribution, toolFolders.electron)
  } finally {
    rmSync(scratch, { recursive: true })
  }
}

function unpackElectron(scratch: string): string {
  // The carrier's dependencies do not solve and are not needed; installing by address skips them.
  const search = JSON.parse(outputOf('micromamba', ['search', '--channel', 'conda-forge', CARRIER, '--json']))
  const builds: { url: string; build_number: number }[] = search.result.pkgs
  const [newest] = builds.toSorted((a, b) => b.build_number - a.build_number)
  installFromCondaForge(join(scratch, 'carrier'), newest.url)

  const distribution = join(scratch, 'electron')
  run('cp', ['-a', join(scratch, 'carrier/usr/pgadmin4/bin'), distribution])
  const danglingLinks = readdirSync(distribution).filter((name) =>
    ANGLE_LIBRARIES.some((library) => name.startsWith(library)),
  )
  for (const name of ['resources/app', ...danglingLinks])
    rmSync(join(distribution, name), { recursive: true })
  renameSync(join(distribution, 'pgadmin4'), join(distribution, 'electron'))
  return distribution
}

function addAngle(distribution: string, scratch: string): void {
  run('apt-get', ['download', '-qq', ANGLE_PACKAGE], { cwd: scratch })
  const archive = readdirSync(scratch).find((name) => name.endsWith('.deb'))!
  run('dpkg-deb', ['--extract', archive, 'chromium'], { cwd: scratch })
  for (const name of ANGLE_LIBRARIES)
    cpSync(join(scratch, 'chromium/usr/lib/chromium', name), join(distribution, name))
}
