import { Menu, type MenuItemConstructorOptions } from 'electron'
import type { MenuCommand } from '#shared/desktop'
import type { RecentFiles } from './recent-files'

interface MenuActions {
  recent: RecentFiles
  command(command: MenuCommand): void
  openRecent(path: string): void
}

export function installMenu({ recent, command, openRecent }: MenuActions): void {
  const isMac = process.platform === 'darwin'
  const separator = { type: 'separator' } as const
  // The page handles these keys itself, as it must in a browser; the menu only shows them.
  const item = (
    name: Exclude<MenuCommand['name'], 'open-file' | 'open-dropped'>,
    label: string,
    accelerator: string,
  ): MenuItemConstructorOptions => ({
    id: name,
    label,
    accelerator,
    registerAccelerator: false,
    click: () => command({ name }),
  })
  const recentItems = recent.paths.map((path) => ({
    label: path.replaceAll('&', '&&'),
    click: () => openRecent(path),
  }))

  const template: MenuItemConstructorOptions[] = [
    ...(isMac ? [{ role: 'appMenu' } as const] : []),
    {
      label: '&File',
      submenu: [
        item('new', 'New Pipeline', 'CmdOrCtrl+N'),
        item('open', 'Open…', 'CmdOrCtrl+O'),
        {
          id: 'recent',
          label: 'Open Recent',
          enabled: recentItems.length > 0,
          submenu: [...recentItems, separator, { label: 'Clear', click: () => recent.clear() }],
        },
        separator,
        item('save', 'Save', 'CmdOrCtrl+S'),
        item('save-as', 'Save As…', 'CmdOrCtrl+Shift+S'),
        separator,
        { role: isMac ? 'close' : 'quit' },
      ],
    },
    {
      label: '&Edit',
      submenu: [
        item('undo', 'Undo', 'CmdOrCtrl+Z'),
        item('redo', 'Redo', 'CmdOrCtrl+Shift+Z'),
        separator,
        { role: 'cut' },
        { role: 'copy' },
        { role: 'paste' },
        { role: 'selectAll' },
      ],
    },
    { label: '&Run', submenu: [item('run', 'Run', 'CmdOrCtrl+Enter'), item('stop', 'Stop', 'CmdOrCtrl+.')] },
    {
      label: '&View',
      submenu: [
        item('commands', 'Command Palette…', 'CmdOrCtrl+K'),
        separator,
        { role: 'zoomIn' },
        { role: 'zoomOut' },
        { role: 'resetZoom' },
        { role: 'togglefullscreen' },
        separator,
        { role: 'toggleDevTools' },
      ],
    },
    ...(isMac ? [{ role: 'windowMenu' } as const] : []),
  ]
  Menu.setApplicationMenu(Menu.buildFromTemplate(template))
}
