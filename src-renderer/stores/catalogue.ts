import { defineStore } from 'pinia'
import { computed, shallowRef } from 'vue'
import type { Catalogue } from '#shared/api/design'
import type { Pipeline, PipelineBlock } from '#shared/pipeline/file'
import type { Declarations } from '#shared/pipeline/wiring'
import { api, onConnection, onEngineEvent } from '../bridge'
import { blockTitle } from '../editing/titles'

/** The blocks, presets and rounds that the engine knows. It is loaded before anything is drawn. */
export const useCatalogue = defineStore('catalogue', () => {
  const contents = shallowRef<Catalogue>(undefined!)
  const byType = computed(() => new Map(contents.value.blocks.map((block) => [block.type, block])))
  const declaration: Declarations = (type) => byType.value.get(type)

  const titleOf = (block: PipelineBlock): string => blockTitle(block, declaration)

  /** The document, while it has own blocks as a run recorded them. */
  let recorded: Pipeline | undefined

  async function load(): Promise<void> {
    // Where they cannot be loaded, the check says why.
    contents.value = await api.catalogue({ pipeline: recorded }).catch(() => api.catalogue({}))
  }

  async function follow(pipeline: Pipeline): Promise<void> {
    const before = recorded
    recorded = pipeline.code && pipeline
    if (recorded !== before) await load()
  }

  onEngineEvent((event) => event.type === 'catalogue' && load())
  onConnection((state) => state === 'restored' && load())

  return { contents, declaration, titleOf, load, follow }
})
