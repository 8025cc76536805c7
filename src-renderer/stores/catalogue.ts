import { defineStore } from 'pinia'
import { computed, shallowRef } from 'vue'
import type { Catalogue } from '#shared/api/design'
import type { PipelineBlock } from '#shared/pipeline/file'
import type { Declarations } from '#shared/pipeline/wiring'
import { api, onConnection, onEngineEvent } from '../bridge'
import { blockTitle } from '../editing/titles'

/** The blocks, presets and rounds that the engine knows. It is loaded before anything is drawn. */
export const useCatalogue = defineStore('catalogue', () => {
  const contents = shallowRef<Catalogue>(undefined!)
  const byType = computed(() => new Map(contents.value.blocks.map((block) => [block.type, block])))
  const declaration: Declarations = (type) => byType.value.get(type)

  const titleOf = (block: PipelineBlock): string => blockTitle(block, declaration)

  async function load(): Promise<void> {
    contents.value = await api.catalogue({})
  }

  onEngineEvent((event) => event.type === 'catalogue' && load())
  onConnection((state) => state === 'restored' && load())

  return { contents, declaration, titleOf, load }
})
