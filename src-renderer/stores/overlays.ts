import { reactive } from 'vue'

/** Which of the frame's dialogs and popovers are open. */
export const overlays = reactive({
  commands: false,
  presets: false,
  conditions: false,
  queue: false,
  ownBlocks: false,
  prices: false,
  deletions: false,
})
