/** The options of every command that scores. */
import type { Command } from 'commander'
import { conditionsSchema, type BackendChoice, type Conditions } from '#shared/api/runs'
import { parseOrExplain } from '#shared/explain'
import {
  addBackendOption,
  addQueueOption,
  addSuiteOptions,
  addTruthOptions,
  countArgument,
  numberArgument,
  suiteOf,
  truthOf,
  type SuiteOptions,
  type TruthOptions,
} from './options'
import type { JsonOption } from './output'

export interface ConditionOptions extends SuiteOptions, TruthOptions, JsonOption {
  repeats?: number
  firstDraw?: number
  backend: BackendChoice
  queue?: string
}

export function addConditionOptions(
  command: Command,
  { usualMlps, isOneDraw }: { usualMlps?: number; isOneDraw?: boolean } = {},
): Command {
  addTruthOptions(addSuiteOptions(command, usualMlps))
  if (!isOneDraw)
    command.option('--repeats <k>', 'average a random estimator over this many draws', countArgument)
  command.option('--first-draw <k>', "start at a later draw; draw 0 uses each MLP's own seed", numberArgument)
  return addQueueOption(addBackendOption(command))
}

export function conditionsOf(options: ConditionOptions): Conditions {
  const { repeats, firstDraw, backend } = options
  const conditions = { suite: suiteOf(options), truth: truthOf(options), repeats, firstDraw, backend }
  return parseOrExplain(conditionsSchema, conditions, 'Bad option')
}
