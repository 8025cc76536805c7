import type { BlockDeclaration } from '#shared/blocks/declaration'
import { families } from '../../components/blocks'

export function inFamilyOrder(blocks: readonly BlockDeclaration[]): BlockDeclaration[] {
  return Object.keys(families).flatMap((family) => blocks.filter((block) => block.family === family))
}

/** The words that a search finds a block by, beside its title. */
export function describeBlock({ type, family, help }: BlockDeclaration): string {
  return `${type} ${family} ${help.summary}`
}
