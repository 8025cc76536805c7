import fc from 'fast-check'
import { expect, test } from 'vitest'
import { builtInBlocks } from '#shared/blocks/index'
import { parsePipeline, pipelineText } from '#shared/pipeline/file'
import { presetNamed } from '#shared/pipeline/presets/index'
import { altered, seeded, unlessRefused } from '#test/fuzz'
import { excerpt, insertPipeline } from './edits'
import { withPositions } from './layout'

const declaration = (type: string) => builtInBlocks.get(type)?.declaration
const champion = presetNamed('champion')

test('whatever is pasted is refused, or joins a pipeline that can be saved and opened', async () => {
  await fc.assert(
    fc.asyncProperty(altered(champion), async (file) => {
      const part = await unlessRefused(() => parsePipeline(JSON.stringify(file)))
      if (!part) return
      const { pipeline } = insertPipeline(champion, withPositions(part, declaration), { x: 0, y: 0 })
      const ids = parsePipeline(pipelineText(pipeline)).blocks.map(({ id }) => id)
      expect(new Set(ids).size).toBe(champion.blocks.length + part.blocks.length)
    }),
    seeded(200),
  )
})

test('a whole file keeps its Output wire and its record of fits, under the ids that it is given', () => {
  const fittedOn = [{ parameters: ['readout.scale'], width: 4, depth: 2, seeds: ['7'] }]
  const file = withPositions({ ...champion, fittedOn }, declaration)
  const origin = { x: 0, y: 0 }
  expect(insertPipeline({ ...champion, blocks: [], output: '' }, file, origin).pipeline.output).toBe('blend')
  expect(insertPipeline(champion, file, origin).pipeline).toMatchObject({
    output: 'blend-2',
    fittedOn: [{ parameters: ['readout-2.scale'] }],
  })
  expect(insertPipeline(champion, excerpt(file, ['blend']), origin).pipeline.output).toBe('blend')
})
