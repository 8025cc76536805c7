import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { explained, messageOf, UserError } from '#shared/errors'
import { presetNamed } from '#shared/pipeline/presets/index'
import { commandLine, start } from '#test/commands'
import { scratchFolder } from '#test/scratch'
import { openEngine } from '../api/engine'
import { readTextFile } from '../files/text-file'

function folderWithFile() {
  const folder = scratchFolder()
  writeFileSync(join(folder, 'file'), '')
  return { folder, file: join(folder, 'file') }
}

function thrownBy(work: () => unknown): unknown {
  try {
    return work()
  } catch (error) {
    return error
  }
}

test("the file system's refusals name the path and the cause, with no code", () => {
  const { folder, file } = folderWithFile()
  expect(messageOf(thrownBy(() => mkdirSync(file, { recursive: true })))).toBe(
    `Cannot make the folder ${file}: a file is in the place of a folder.`,
  )
  expect(messageOf(thrownBy(() => readFileSync(`${file}s`)))).toBe(
    `Cannot use ${file}s: there is no such file or folder.`,
  )
  expect(() => readTextFile(folder, 10)).toThrow(`Cannot read ${folder}: a folder is in the place of a file.`)
})

test('a bug stays the error that it is', () => {
  const bug = new TypeError('ENOENT is no function')
  expect(explained(bug)).toBe(bug)
})

test('a home that cannot be used is one sentence, from the API and on the command line', async () => {
  const { folder, file } = folderWithFile()
  const sentence = `Cannot use ${file}: a file is in the place of a folder. Point WHETSTONE_HOME at a folder that you can write to.`
  const engine = openEngine({ home: file })
  const error = await engine.call('check', { pipeline: presetNamed('covariance'), round: {} }).catch((e) => e)
  engine.close()
  expect(error).toBeInstanceOf(UserError)
  expect(error.message).toBe(sentence)

  const command = ['env', `WHETSTONE_HOME=${file}`, ...commandLine(['new-block', 'mine'])]
  expect(await start(command, folder).ended).toEqual({
    status: 1,
    stdout: '',
    stderr: `error: ${sentence}\n`,
  })
})
