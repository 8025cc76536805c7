import { Command } from 'commander'
import manifest from '../../package.json'

/** Each file's default export gives its command a description, options and an action. In the order of `--help`. */
const commands: Record<string, () => Promise<{ default: (command: Command) => void }>> = {
  presets: () => import('./commands/presets'),
  blocks: () => import('./commands/blocks'),
  show: () => import('./commands/show'),
  arrays: () => import('./commands/arrays'),
  cost: () => import('./commands/cost'),
  predict: () => import('./commands/predict'),
  run: () => import('./commands/run'),
  runs: () => import('./commands/runs'),
  note: () => import('./commands/note'),
  delete: () => import('./commands/delete'),
  undo: () => import('./commands/undo'),
  compare: () => import('./commands/compare'),
  decide: () => import('./commands/decide'),
  explain: () => import('./commands/explain'),
  values: () => import('./commands/values'),
  dump: () => import('./commands/dump'),
  sweep: () => import('./commands/sweep'),
  ablate: () => import('./commands/ablate'),
  fit: () => import('./commands/fit'),
  train: () => import('./commands/train'),
  ladder: () => import('./commands/ladder'),
  export: () => import('./commands/export'),
  check: () => import('./commands/check'),
  import: () => import('./commands/import'),
  doctor: () => import('./commands/doctor'),
  'new-block': () => import('./commands/new-block'),
  trust: () => import('./commands/trust'),
  open: () => import('./commands/open'),
  bake: () => import('./commands/bake'),
  worker: () => import('./commands/worker'),
  serve: () => import('./commands/serve'),
}

/** With only the command named, where that is one, so that it starts without loading the others. */
export async function buildProgram(only = ''): Promise<Command> {
  const program = new Command('whetstone')
    .description(
      'A workbench for the ARC White-Box Estimation Challenge. With no command, it opens the window.',
    )
    .version(manifest.version)
    .exitOverride()
  for (const name of Object.hasOwn(commands, only) ? [only] : Object.keys(commands)) {
    const { default: define } = await commands[name]()
    const command = program.command(name)
    define(command)
    command.option('--json', 'print one JSON value on standard output')
  }
  return program
}
