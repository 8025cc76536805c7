import type { Command } from 'commander'
import type { BlockDeclaration } from '#shared/blocks/declaration'
import { describePorts, describeValues } from '#shared/blocks/describe'
import { UserError } from '#shared/errors'
import { ownBlocks } from '../../own-blocks/index'
import { facts, print, table, type JsonOption } from '../output'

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
    .action((type: string | undefined, options: JsonOption) => {
      const { catalogue, faults } = ownBlocks()
      faults.forEach((fault) => console.error(`warning: ${fault}`))
      const blocks = [...catalogue.values()].map(({ declaration }) => ({
        name: declaration.type,
        ...declaration,
      }))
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
