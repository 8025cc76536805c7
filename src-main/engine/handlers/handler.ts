import type { MethodName, Output, ParsedInput } from '#shared/api'
import type { Jobs } from '../jobs'
import type { Services } from '../services'

export interface Host extends Services {
  jobs: Jobs
}

/** The implementation of one topic's methods. Inputs are already validated. */
export type Handlers<Topic> = {
  [Name in keyof Topic & MethodName]: (
    input: ParsedInput<Name>,
    host: Host,
  ) => Output<Name> | Promise<Output<Name>>
}
