import type { designMethods } from '#shared/api/design'
import { pathOf } from '#shared/api/method'
import { resolveRound } from '#shared/contest/rounds'
import { breakdown } from '#shared/meter/breakdown'
import { parsePipeline } from '#shared/pipeline/file'
import { presets } from '#shared/pipeline/presets/index'
import { printEstimator } from '#shared/python/estimator'
import { ownBlocks } from '../../own-blocks/index'
import { check, designOf } from '../../runtime/design'
import { diagnose } from '../../experiments/doctor'
import { fitToBudget } from '../../experiments/fit-to-budget'
import type { Handlers } from './handler'

export const designHandlers: Handlers<typeof designMethods> = {
  catalogue: (_, { home }) => {
    const { catalogue, faults } = ownBlocks(home)
    return {
      blocks: [...catalogue.values()].map(({ declaration }) => declaration),
      faults,
      presets: [...presets],
    }
  },

  check: ({ pipeline, round }, { home }) => check(pipeline, resolveRound(round), ownBlocks(home).catalogue),

  cost: ({ pipeline, round: choice }, { home }) => {
    const { program, round, bill } = designOf(pipeline, resolveRound(choice), ownBlocks(home).catalogue)
    return { round, bill, parts: breakdown(program, round) }
  },

  savings: (design, { home, pool }) => pool.run('savings', { ...design, home }, { urgent: true }),

  fitToBudget: ({ pipeline, round, utilization, ...parameter }, { home }) =>
    fitToBudget(pipeline, resolveRound(round), ownBlocks(home).catalogue, pathOf(parameter), utilization),

  python: ({ pipeline, round: choice }, { home }) => {
    const { program, round } = designOf(pipeline, resolveRound(choice), ownBlocks(home).catalogue)
    return { source: printEstimator(program, round, pipeline).source }
  },

  parsePipeline: ({ text }) => parsePipeline(text),
  doctor: (_, host) => diagnose(host),
}
