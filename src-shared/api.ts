/**
 * The one contract between a front (window, browser, command line) and the engine.
 * Each topic under api/ declares its methods; every input is validated, and every payload is plain JSON.
 */
import type { z } from 'zod'
import { jobMethods, type Job } from './api/jobs'
import type { Method } from './api/method'
import { topics, type TopicMethods } from './api/topics'

export const methodsByTopic = { ...topics, jobs: jobMethods }
export const methods: TopicMethods & typeof jobMethods = Object.assign({}, ...Object.values(methodsByTopic))

export type MethodName = keyof typeof methods
/** What a caller passes: fields with defaults may be left out. */
export type Input<Name extends MethodName> = z.input<(typeof methods)[Name]['input']>
/** What a handler receives, after validation. */
export type ParsedInput<Name extends MethodName> = z.output<(typeof methods)[Name]['input']>
export type Output<Name extends MethodName> =
  (typeof methods)[Name] extends Method<z.ZodType, infer Result> ? Result : never

export type Api = { [Name in MethodName]: (input: Input<Name>) => Promise<Output<Name>> }

export type EngineEvent =
  /** A job was queued, advanced or ended. */
  | { type: 'job'; job: Job }
  /** Stored runs or sweeps changed, here or in another process. */
  | { type: 'runs' }
  /** The set of blocks changed: ask for the catalogue again. */
  | { type: 'catalogue' }
  /** A Python estimator's files may have changed: check its pipeline again. */
  | { type: 'python' }
  /** Something that the user should know, and that fails nothing. */
  | { type: 'notice'; message: string }
