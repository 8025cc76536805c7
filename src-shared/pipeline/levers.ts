/** Where to go to lower a bill. The block that pays, such as a forward pass, often has no parameter of its own. */
import type { Lever, Levers } from '../meter/checklist'
import type { Wiring } from './wiring'

export function leversOf(wiring: Wiring, output: string): Levers {
  const leverIn = (
    block: string,
    wanted: (parameter: { name: string; sizesBill?: boolean }) => unknown,
  ): Lever | undefined => {
    const found = wiring.declarationOf(block)?.parameters.find(wanted)
    return found && { block, parameter: found.name, title: found.title }
  }
  const strassen = wiring.upstream(output).find(({ type }) => type === 'strassen')
  return {
    calls: strassen && leverIn(strassen.id, ({ name }) => name === 'callPrice'),
    sizing(payer) {
      const reached = new Set(payer === undefined ? [] : [payer])
      for (const id of reached) {
        const lever = leverIn(id, ({ sizesBill }) => sizesBill)
        if (lever) return lever
        for (const { name } of wiring.declarationOf(id)?.inputs ?? []) {
          const source = wiring.source(wiring.block(id)!.inputs[name])
          if (source) reached.add(source.block.id)
        }
      }
      return undefined
    },
  }
}
