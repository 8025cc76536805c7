/** The pages of docs/reference/, from the same declarations as the palette and `--help`. */
import type { Command, Option } from 'commander'
import { FAMILIES, PORT_TYPES, type BlockDeclaration } from '#shared/blocks/declaration'
import { describePorts, describeValues } from '#shared/blocks/describe'
import { builtInBlocks } from '#shared/blocks/index'
import { rounds } from '#shared/contest/rounds'
import { formatPercent } from '#shared/format'
import { bill } from '#shared/meter/bill'
import { compile } from '#shared/pipeline/compile'
import { presets } from '#shared/pipeline/presets/index'
import '../files/shipped-arrays'
import { buildProgram } from './program'

const code = (text: string): string => `\`${text}\``
const link = (name: string): string => `[${name}](#${name})`

function table(headings: string[], rows: string[][]): string {
  if (rows.length === 0) return ''
  return [headings, headings.map(() => '---'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n')
}

function page(title: string, sections: string[]): string {
  return `${[`# ${title}`, '`npm run reference` writes this page.', ...sections].filter(Boolean).join('\n\n')}\n`
}

function blockSections({ type, title, help, inputs, outputs, parameters }: BlockDeclaration): string[] {
  const about = {
    Inputs: describePorts(inputs),
    Outputs: describePorts(outputs),
    Assumes: help.assumptions,
    Cost: help.cost,
    Source: help.source,
  }
  return [
    `### ${type}`,
    `**${title}.** ${help.summary}`,
    `\`\`\`math\n${help.formula}\n\`\`\``,
    Object.entries(about)
      .map(([label, text]) => `- ${label}: ${text}`)
      .join('\n'),
    table(
      ['parameter', 'default', 'values', 'meaning'],
      parameters.map((one) => [
        code(one.name),
        code(String(one.default)),
        describeValues(one),
        one.description,
      ]),
    ),
  ]
}

function blocksPage(): string {
  const declarations = [...builtInBlocks.values()].map(({ declaration }) => declaration)
  const families = FAMILIES.map((family) => ({
    family,
    blocks: declarations.filter((block) => block.family === family),
  }))
  return page('Blocks', [
    'In the cost laws, n is the width and L the depth.',
    table(
      ['family', 'blocks'],
      families.map(({ family, blocks }) => [family, blocks.map(({ type }) => link(type)).join(', ')]),
    ),
    table(['port type', 'carries'], Object.entries(PORT_TYPES)),
    ...families.flatMap(({ family, blocks }) => [`## Family: ${family}`, ...blocks.flatMap(blockSections)]),
  ])
}

function presetsPage(): string {
  const rows = presets.map(({ pipeline, round }) => {
    const { utilization } = bill(compile(pipeline, rounds[round]), rounds[round])
    return [code(pipeline.name), round, formatPercent(utilization), pipeline.note ?? '']
  })
  return page('Presets', [
    '`whetstone show NAME` prints one as a file.',
    table(['preset', 'made for', 'C/B there', 'what it is'], rows),
  ])
}

function commandsPage(program: Command): string {
  const help = program.createHelp()
  const rowOf = (option: Option): string[] => [code(option.flags), help.optionDescription(option)]
  const everyRow = program.commands.flatMap(({ options }) => options.map((option) => String(rowOf(option))))
  const isCommon = (option: Option): boolean =>
    everyRow.filter((row) => row === String(rowOf(option))).length > 2
  const common = new Map(
    program.commands
      .flatMap(({ options }) => options.filter(isCommon))
      .map((option) => [option.flags, rowOf(option)]),
  )
  return page('Commands', [
    table(
      ['command', 'does'],
      program.commands.map((command) => [link(command.name()), command.description()]),
    ),
    '## Shared options',
    table(['option', 'meaning'], [...common.values()]),
    ...program.commands.flatMap((command) => [
      `## ${command.name()}`,
      `${code(`whetstone ${command.name()} ${command.usage()}`)}: ${command.description()}.`,
      table(
        ['argument or option', 'meaning'],
        [
          ...command.registeredArguments.map((argument) => [code(argument.name()), argument.description]),
          ...command.options.filter((option) => !isCommon(option)).map(rowOf),
        ],
      ),
      `Shared options: ${command.options
        .filter(isCommon)
        .map(({ long }) => code(long!))
        .join(', ')}.`,
    ]),
  ])
}

export async function referencePages(): Promise<Record<string, string>> {
  return {
    'blocks.md': blocksPage(),
    'presets.md': presetsPage(),
    'commands.md': commandsPage(await buildProgram()),
  }
}
