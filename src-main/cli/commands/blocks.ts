import type { Command } from 'commander'
import type { BlockDeclaration } from '#shared/blocks/declaration'
import { describePorts, describeValues } from '#shared/blocks/describe'
import { UserError } from '#shared/errors'
import { facts, print, table, type JsonOption } from '../output'
import { withEngine } from '../session'

function details({ title, help, inputs, outputs, parameters }: BlockDeclaration): string[] {
  const rows = parameters.map((one) => [one.name, String(one.default), describeValues(one), one.description])
  return [
    `${title}. ${help.summary}`,
    facts([
      ['inputs', describePorts(inputs)],
      ['outputs', describePorts(outputs)],
      ['assumes', help.assumptions],
      ['cost', help.cost],
      ['source', help.source],
    ]),
    rows.length > 0 ? table(['parameter', 'default', 'values', ''], rows) : '',
  ]
}

export default function define(command: Command): void {
  command
    .description('list the blocks, or describe one')
    .argument('[type]', "a block's type")
    .action(async (type: string | undefined, options: JsonOption) => {
      const { blocks: declarations, faults } = await withEngine(({ call }) => call('catalogue', {}))
      faults.forEach((fault) => console.error(`warning: ${fault}`))
      const blocks = declarations.map((declaration) => ({ name: declaration.type, ...declaration }))
      if (type === undefined)
        return print(options, blocks, () =>
          table(
            ['block', 'family', ''],
            blocks.map(({ name, family, help }) => [name, family, help.summary]),
          ),
        )
      const block = blocks.find(({ name }) => name === type)
      if (!block) throw new UserError(`There is no block of type "${type}". \`whetstone blocks\` lists them.`)
      print(options, block, () => details(block))
    })
}
