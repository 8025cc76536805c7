import { saveAs } from '../stores/files'
import { csvOf } from './csv'
import type { Figure, Source, Table } from './figure'
import { figureSvg } from './svg'

type FigureFormat = 'svg' | 'png' | 'csv'

/** About 300 dots an inch across a page. */
const PNG_SCALE = 3

async function pngOf({ svg, width, height }: ReturnType<typeof figureSvg>): Promise<Uint8Array> {
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg.source)}` })
  await image.decode()
  const canvas = new OffscreenCanvas(width * PNG_SCALE, height * PNG_SCALE)
  canvas.getContext('2d')!.drawImage(image, 0, 0, canvas.width, canvas.height)
  return new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer())
}

/** Every row names its source, so that saved tables can be joined. A column that the table has already stands. */
function withSource({ columns, rows }: Table, source: [string, string][]): Table {
  const added = source.filter(([name]) => !columns.includes(name))
  return {
    columns: [...columns, ...added.map(([name]) => name)],
    rows: rows.map((row) => [...row, ...added.map(([, value]) => value)]),
  }
}

export async function saveFigure(figure: Figure, format: FigureFormat, source: Source = {}): Promise<void> {
  const facts = Object.entries(source).filter((fact): fact is [string, string] => Boolean(fact[1]))
  const notes = [figure.caption, facts.map((fact) => fact.join(': ')).join(' · ')]
  const drawn = (): ReturnType<typeof figureSvg> => figureSvg(figure, undefined, notes)
  const content =
    format === 'csv'
      ? csvOf(withSource(figure.table(), facts))
      : format === 'svg'
        ? drawn().svg.source
        : await pngOf(drawn())
  const title = [figure.title, source.Run ?? source.Pipeline].join(' ')
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ['figure']
  await saveAs(format, { name: `${words.join('-').slice(0, 80)}.${format}`, content })
}
