import {
  Command as CommandIcon,
  FileCode,
  FilePlus,
  FolderOpen,
  LayoutGrid,
  ListOrdered,
  Monitor,
  Moon,
  Play,
  Receipt,
  Save,
  SaveAll,
  SlidersHorizontal,
  Square,
  Sun,
  Trash2,
} from '@lucide/vue'
import { roundNames } from '#shared/contest/rounds'
import { files, isDesktop, onMenuCommand } from '../bridge'
import { roundTitles } from '../frame/labels'
import { screens, type ScreenId } from '../screens'
import { useCheck } from '../stores/check'
import { useConditions } from '../stores/conditions'
import { newPipeline, openFile, saveFile } from '../stores/files'
import { useJobs } from '../stores/jobs'
import { navigate } from '../stores/navigation'
import { overlays } from '../stores/overlays'
import { openPython } from '../stores/python-files'
import { useResult } from '../stores/result'
import { useTheme } from '../stores/theme'
import { attempt } from '../stores/toasts'
import { commitTyping, runCommand, useCommands, type Command } from './registry'

const fileCommands: Command[] = [
  { id: 'new', title: 'New pipeline', icon: FilePlus, keys: 'Mod+N', run: newPipeline },
  {
    id: 'presets',
    title: 'Presets and drafts…',
    icon: LayoutGrid,
    keys: 'Mod+P',
    run: () => (overlays.presets = true),
  },
  {
    id: 'open',
    title: 'Open…',
    icon: FolderOpen,
    keys: 'Mod+O',
    run: async () => openFile(await files.open('pipeline')),
  },
  {
    id: 'open-python',
    title: 'Open a Python estimator…',
    icon: FileCode,
    blocked: !isDesktop && 'In a browser, drop the file here, or type its path under Data, Imports.',
    async run() {
      const path = await files.chooseFile('python')
      if (path) await openPython(path)
    },
  },
  { id: 'save', title: 'Save', icon: Save, keys: 'Mod+S', run: () => saveFile({ ask: false }) },
  {
    id: 'save-as',
    title: 'Save as…',
    icon: SaveAll,
    keys: 'Mod+Shift+S',
    run: () => saveFile({ ask: true }),
  },
]

const viewCommands: Command[] = [
  {
    id: 'commands',
    title: 'Command palette',
    icon: CommandIcon,
    keys: 'Mod+K',
    run: () => (overlays.commands = !overlays.commands),
  },
  {
    id: 'conditions',
    title: 'Choose round, MLPs and truth…',
    icon: SlidersHorizontal,
    run: () => (overlays.conditions = true),
  },
  { id: 'queue', title: 'Show the queue', icon: ListOrdered, run: () => (overlays.queue = true) },
  { id: 'own-blocks', title: 'Your own blocks…', icon: FileCode, run: () => (overlays.ownBlocks = true) },
  { id: 'prices', title: 'FLOP prices…', icon: Receipt, run: () => (overlays.prices = true) },
  { id: 'deletions', title: 'Recently deleted…', icon: Trash2, run: () => (overlays.deletions = true) },
  ...Object.entries(screens).map(([id, { title, icon }], index) => ({
    id: `go-${id}`,
    title: `Go to ${title}`,
    icon,
    keys: `Mod+${index + 1}`,
    run: () => navigate(id as ScreenId),
  })),
]

/** The commands that work on every screen. */
export function useAppCommands(): void {
  const [check, conditions, jobs, result] = [useCheck(), useConditions(), useJobs(), useResult()]
  const theme = useTheme()

  const runCommands = (): Command[] => [
    {
      id: 'run',
      title: 'Run',
      icon: Play,
      keys: 'Mod+Enter',
      blocked: !check.isPending && check.blocked,
      run: result.run,
    },
    {
      id: 'stop',
      title: 'Stop',
      icon: Square,
      keys: 'Mod+.',
      blocked: !jobs.current && 'Nothing is running.',
      run: () => jobs.stop(jobs.current!.id),
    },
  ]
  const roundCommands = roundNames.map((round) => ({
    id: `round-${round}`,
    title: `Round: ${roundTitles[round]}`,
    icon: SlidersHorizontal,
    run: () => conditions.chooseRound({ round }),
  }))
  const themeCommands = Object.entries({ light: Sun, dark: Moon, system: Monitor }).map(([name, icon]) => ({
    id: `theme-${name}`,
    title: `Theme: ${name}`,
    icon,
    run: () => (theme.choice = name as typeof theme.choice),
  }))

  useCommands(() =>
    [...runCommands(), ...fileCommands, ...viewCommands, ...roundCommands, ...themeCommands].map(
      (command) => ({ ...command, whileTyping: true }),
    ),
  )
  onMenuCommand((command) => {
    commitTyping()
    if (command.name === 'open-file') void attempt(() => openFile(command.file))
    else if (command.name === 'open-dropped') void attempt(() => openPython(command.path))
    else runCommand(command.name)
  })
}
