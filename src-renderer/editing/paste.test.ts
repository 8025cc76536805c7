import fc from 'fast-check'
import { expect, test } from 'vitest'
import { builtInBlocks } from '#shared/blocks/index'
import { parsePipeline, pipelineText } from '#shared/pipeline/file'
import { presetNamed } from '#shared/pipeline/presets/index'
import { altered, seeded, unlessRefused } from '#test/fuzz'
import { insertBlocks } from './edits'
import { withPositions } from './layout'

const declaration = (type: string) => builtInBlocks.get(type)?.declaration
const champion = presetNamed('champion')

test('whatever is pasted is refused, or joins a pipeline that can be saved and opened', async () => {
  await fc.assert(
    fc.asyncProperty(altered(champion), async (file) => {
      const part = await unlessRefused(() => parsePipeline(JSON.stringify(file)))
      if (!part) return
      const { pipeline } = insertBlocks(champion, withPositions(part, declaration).blocks, { x: 0, y: 0 })
      const ids = parsePipeline(pipelineText(pipeline)).blocks.map(({ id }) => id)
      expect(new Set(ids).size).toBe(champion.blocks.length + part.blocks.length)
    }),
    seeded(200),
  )
})
