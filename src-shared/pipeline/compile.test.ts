import { expect, test } from 'vitest'
import { builtInBlocks } from '../blocks'
import { resolveRound } from '../contest/rounds'
import { compile } from './compile'
import { withParameter } from './overrides'
import { presetNamed } from './presets'

test('an anchor is traced only as deep as it is read, unless a tool looks at it', () => {
  const round = resolveRound({ round: 'phase1', width: 16, depth: 12 })
  const pipeline = withParameter(presetNamed('phase1-best'), 'match.layer', 3)
  const turnsOfChain = ({ frames }) =>
    frames.filter(({ kind, parent }) => kind === 'turn' && frames[frames[parent].parent].name === 'chain')
      .length
  const [short, whole] = [undefined, { stepsFor: () => [] }].map((additions) =>
    compile(pipeline, round, builtInBlocks, additions),
  )
  expect([short, whole].map(turnsOfChain)).toEqual([3, 12])
  const work = ({ nodes }) => nodes.map(({ op, shape, block }) => `${block} ${op} ${shape}`)
  expect(work(short)).toEqual(work(whole))
})
