import { InvalidArgumentError, type Command } from 'commander'

function portArgument(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError('Expected 0 to 65535.')
  return Number(text)
}

export default (command: Command): void => {
  command
    .description('show the UI in a browser on this machine')
    .option(
      '--port <n>',
      'the port on 127.0.0.1, or 0 for any free one (default: 7413 if free)',
      portArgument,
    )
    .action(async (options) => (await import('../../server/serve')).serve(options))
}
