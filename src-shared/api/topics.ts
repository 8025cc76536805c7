import { arrayMethods } from './arrays'
import { designMethods } from './design'
import { experimentMethods } from './experiments'
import { explanationMethods } from './explanation'
import { interopMethods } from './interop'
import { localMethods } from './local'
import { networkMethods } from './network'
import { ownBlockMethods } from './own-blocks'
import { pythonMethods } from './python'
import { runMethods } from './runs'
import { trainingMethods } from './training'
import { truthMethods } from './truth'
import { valueMethods } from './values'
import { weightsMethods } from './weights'
import { workspaceMethods } from './workspace'

/** Every method but those of the job queue, whose types follow from these. */
export const topics = {
  arrays: arrayMethods,
  design: designMethods,
  experiments: experimentMethods,
  explanation: explanationMethods,
  interop: interopMethods,
  local: localMethods,
  network: networkMethods,
  ownBlocks: ownBlockMethods,
  python: pythonMethods,
  runs: runMethods,
  training: trainingMethods,
  truth: truthMethods,
  values: valueMethods,
  weights: weightsMethods,
  workspace: workspaceMethods,
}

type Merged<Each> = (Each extends unknown ? (each: Each) => void : never) extends (all: infer All) => void
  ? All
  : never

export type TopicMethods = Merged<(typeof topics)[keyof typeof topics]>
