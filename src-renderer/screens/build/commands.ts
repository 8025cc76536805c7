import {
  ArrowRightToLine,
  CircleSlash,
  Crosshair,
  Maximize,
  Plus,
  Redo2,
  SquareDashed,
  Trash2,
  Undo2,
  WandSparkles,
  ZoomIn,
  ZoomOut,
} from '@lucide/vue'
import { nextTick } from 'vue'
import { useCommands, type Command } from '../../commands/registry'
import { families } from '../../components/blocks'
import { connect, disconnect, portFor } from '../../editing/connections'
import { removeBlocks, toggleBypass } from '../../editing/edits'
import { OUTPUT, OUTPUT_PORT } from '../../editing/graph'
import { tidy } from '../../editing/layout'
import { useCanvas } from '../../stores/canvas'
import { useCatalogue } from '../../stores/catalogue'
import { useDocument } from '../../stores/document'
import { addBlockNear } from './canvas/placing'
import { useFlow, useView } from './canvas/view'
import { focusField } from './inspector/focus'

export function useEditCommands(): void {
  const [document, canvas, catalogue, flow, view] = [
    useDocument(),
    useCanvas(),
    useCatalogue(),
    useFlow(),
    useView(),
  ]
  const { declaration } = catalogue

  function remove(): void {
    const inputs = canvas.selectedWires.map((id) => canvas.wires.get(id)!.to)
    document.edit(removeBlocks(disconnect(document.pipeline, ...inputs), document.selection))
    document.hovered = null
  }

  function search(): void {
    const pointer = view.focusPoint()
    canvas.search = {
      pointer,
      place: flow.screenToFlowCoordinate(pointer),
      isAimed: view.pointerPlace() !== undefined,
    }
  }

  async function tidyAndFit(): Promise<void> {
    document.edit(tidy(document.pipeline, declaration))
    await nextTick()
    view.fit()
  }

  function selectionCommands(): Command[] {
    const block = document.selectedBlock
    const estimate = block && portFor(declaration(block.type), 'outputs', OUTPUT_PORT.type)
    const noBlock = !document.selection.some((id) => id !== OUTPUT) && 'Select a block first.'
    const submit = (): void => {
      const wire = {
        from: { block: block!.id, port: estimate!.name },
        to: { block: OUTPUT, port: OUTPUT_PORT.name },
      }
      document.edit(connect(document.pipeline, wire, declaration))
    }
    return [
      {
        id: 'delete',
        title: 'Delete',
        icon: Trash2,
        keys: 'Delete',
        blocked: canvas.selectedWires.length === 0 && noBlock,
        run: remove,
      },
      {
        id: 'bypass',
        title: 'Bypass',
        icon: CircleSlash,
        keys: 'Mod+B',
        blocked: noBlock,
        run: () => document.edit(toggleBypass(document.pipeline, document.selection)),
      },
      {
        id: 'submit',
        title: 'Wire to the output',
        icon: ArrowRightToLine,
        keys: 'O',
        blocked: !estimate && 'Select one block that gives an estimate.',
        run: submit,
      },
    ]
  }

  useCommands(() => [
    {
      id: 'undo',
      title: 'Undo',
      icon: Undo2,
      keys: 'Mod+Z',
      blocked: !document.canUndo && 'Nothing to undo.',
      run: document.undo,
    },
    {
      id: 'redo',
      title: 'Redo',
      icon: Redo2,
      keys: 'Mod+Shift+Z',
      otherKeys: 'Mod+Y',
      blocked: !document.canRedo && 'Nothing to redo.',
      run: document.redo,
    },
    { id: 'add-block', title: 'Add a block…', icon: Plus, keys: 'A', run: search },
    ...selectionCommands(),
    {
      id: 'select-all',
      title: 'Select all',
      icon: SquareDashed,
      keys: 'Mod+A',
      run: () => (document.selection = [...canvas.cards.keys()]),
    },
    {
      id: 'edit-selection',
      title: 'Go to the inspector',
      icon: Crosshair,
      keys: 'I',
      run: () => focusField(),
    },
    { id: 'tidy', title: 'Tidy the layout', icon: WandSparkles, keys: 'T', run: tidyAndFit },
    { id: 'fit-view', title: 'Fit the view', icon: Maximize, keys: 'F', run: view.fit },
    { id: 'zoom-in', title: 'Zoom in', icon: ZoomIn, keys: '=', run: () => flow.zoomIn() },
    { id: 'zoom-out', title: 'Zoom out', icon: ZoomOut, keys: '-', run: () => flow.zoomOut() },
  ])
  useCommands(() =>
    catalogue.contents.blocks.map(({ type, title, family }) => ({
      id: `add:${type}`,
      title: `Add: ${title}`,
      icon: families[family].icon,
      run: () => addBlockNear(type, flow.screenToFlowCoordinate(view.focusPoint())),
    })),
  )
  useCommands(() =>
    [...canvas.cards.keys()].map((id) => ({
      id: `select:${id}`,
      title: `Select: ${document.titleOf(id)}`,
      icon: Crosshair,
      run: () => (document.selection = [id]),
    })),
  )
}
