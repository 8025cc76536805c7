// `npm run ship-arrays` copies the arrays that the presets name from your store into resources/arrays, and removes any others.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { valuesOf } from '#shared/array/stored'
import { formatBytes } from '#shared/format'
import { arraysOf } from '#shared/pipeline/arrays'
import { presets } from '#shared/pipeline/presets/index'
import { bytesOf } from '../src-main/files/arrays'
import { shippedArrayPath } from '../src-main/files/shipped-arrays'
import { resourcePath } from '../src-main/paths'
import { offerArraysOf } from '../src-main/store/arrays'
import { openStore } from '../src-main/store/store'

const store = openStore()
offerArraysOf(store)
const wanted = presets.flatMap(({ pipeline }) =>
  [...arraysOf(pipeline)].map(([path, array]) => {
    const name = `${pipeline.name}'s ${path}`
    return { name, file: shippedArrayPath(array.sha256), bytes: bytesOf(valuesOf(array, name)) }
  }),
)
store.close()

rmSync(resourcePath('arrays'), { recursive: true, force: true })
mkdirSync(resourcePath('arrays'))
for (const { name, file, bytes } of wanted) {
  writeFileSync(file, bytes)
  console.log(`${name}: ${formatBytes(bytes.length)}`)
}
