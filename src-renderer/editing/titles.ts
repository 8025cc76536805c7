import type { Pipeline, PipelineBlock } from '#shared/pipeline/file'
import type { Declarations } from '#shared/pipeline/wiring'

export function blockTitle({ label, type }: PipelineBlock, declarations: Declarations): string {
  return label || (declarations(type)?.title ?? type)
}

/** Each block's title in a list, where the id tells apart blocks that share one. */
export function distinctTitles({ blocks }: Pipeline, declarations: Declarations): Map<string, string> {
  const titles = blocks.map((block) => blockTitle(block, declarations))
  const isShared = (title: string): boolean => titles.indexOf(title) !== titles.lastIndexOf(title)
  return new Map(
    blocks.map(({ id }, index) => [id, isShared(titles[index]) ? `${titles[index]} (${id})` : titles[index]]),
  )
}
