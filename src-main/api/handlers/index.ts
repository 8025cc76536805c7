import { methodsByTopic, type MethodName } from '#shared/api'
import type { Handlers, Host } from './handler'

type Topic = keyof typeof methodsByTopic
type Handler = (input: never, host: Host, page: string | null) => unknown

const loaders: { [Each in Topic]: () => Promise<Handlers<(typeof methodsByTopic)[Each]>> } = {
  arrays: async () => (await import('./arrays')).arrayHandlers,
  design: async () => (await import('./design')).designHandlers,
  experiments: async () => (await import('./experiments')).experimentHandlers,
  explanation: async () => (await import('./explanation')).explanationHandlers,
  interop: async () => (await import('./interop')).interopHandlers,
  jobs: async () => (await import('./jobs')).jobHandlers,
  local: async () => (await import('./local')).localHandlers,
  network: async () => (await import('./network')).networkHandlers,
  ownBlocks: async () => (await import('./own-blocks')).ownBlockHandlers,
  python: async () => (await import('./python')).pythonHandlers,
  runs: async () => (await import('./runs')).runHandlers,
  training: async () => (await import('./training')).trainingHandlers,
  truth: async () => (await import('./truth')).truthHandlers,
  values: async () => (await import('./values')).valueHandlers,
  weights: async () => (await import('./weights')).weightsHandlers,
  workspace: async () => (await import('./workspace')).workspaceHandlers,
}

const loaded: { [Each in Topic]?: Promise<Record<string, Handler>> } = {}

/** Calls to one topic reach their handlers in the order in which they were made. */
export async function handlerOf(name: MethodName): Promise<Handler> {
  const topic = (Object.keys(loaders) as Topic[]).find((each) => name in methodsByTopic[each])!
  const handlers: Record<string, Handler> = await (loaded[topic] ??= loaders[topic]())
  return handlers[name]
}
