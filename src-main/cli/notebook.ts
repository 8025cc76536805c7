import { InvalidArgumentError, type Command } from 'commander'
import { notebookSchema, type Notebook } from '#shared/api/runs'
import { parseOrExplain } from '#shared/explain'

export interface NotebookOptions {
  name?: string
  parent?: number
  hypothesis?: string
  note?: string
}

export function runIdArgument(text: string): number {
  if (!/^#?[1-9]\d{0,14}$/.test(text))
    throw new InvalidArgumentError("Expected a run's number, as `whetstone runs` lists.")
  return Number(text.replace('#', ''))
}

export function runIdsArgument(text: string, earlier: number[] = []): number[] {
  return [...earlier, runIdArgument(text)]
}

export function addNotebookOptions(command: Command): Command {
  return command
    .option('--name <text>', "the run's name")
    .option('--parent <run>', 'the run that it tries to improve on', runIdArgument)
    .option('--hypothesis <text>', 'what it puts to the test')
    .option('--note <text>', 'anything else worth keeping')
}

export function notebookOf({ name, parent, hypothesis, note }: NotebookOptions): Partial<Notebook> {
  return parseOrExplain(notebookSchema.partial(), { name, parentId: parent, hypothesis, note }, 'Bad option')
}
