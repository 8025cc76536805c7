/** A figure as a file of its own, with title and legend, on white as for a paper. */
import { init } from './echarts'
import { legendOf, type Figure } from './figure'
import { plotBox, type Size } from './layout'
import { Markup, markup } from './markup'
import { optionOf } from './option'
import { colourOf } from './palette'
import { shorten } from './scales'
import { FONT } from './series'
import { swatchPaths } from './swatch'

const [MARGIN, TITLE_HEIGHT, ROW_HEIGHT, LINE_HEIGHT] = [12, 30, 18, 15]
/** A little over the mean, at 11 pixels. */
const CHARACTER_WIDTH = 5.8

function plotMarkup(figure: Figure, size: Size): Markup {
  const chart = init(null, null, { renderer: 'svg', ssr: true, ...size })
  chart.setOption(optionOf({ figure, box: plotBox(figure, size), theme: 'light', litRunId: null }))
  const source = chart.renderToSVGString()
  chart.dispose()
  return new Markup(source)
}

function legendEntries(figure: Figure): { width: number; content: Markup }[] {
  const entries = legendOf(figure).map((mark) => {
    const paths = swatchPaths(mark, 'light').map(
      (attributes) =>
        markup`<path ${Object.entries(attributes).map(([key, value]) => markup`${key}="${value}" `)}/>`,
    )
    const name = shorten(mark.legend, 60)
    const content = markup`<g transform="translate(10)">${paths}</g><text x="25" y="4">${name}</text>`
    return { width: 42 + CHARACTER_WIDTH * name.length, content }
  })
  if (!figure.ramp) return entries
  const { from, to, inks } = figure.ramp
  const cells = inks.map(
    (ink, index) =>
      markup`<rect x="${56 + 6 * index}" y="-5" width="6.5" height="10" fill="${colourOf(ink, 'light')}"/>`,
  )
  const end = 62 + 6 * inks.length
  const content = markup`<text x="50" y="4" text-anchor="end">${from}</text>${cells}<text x="${end}" y="4">${to}</text>`
  return [...entries, { width: end + 60, content }]
}

/** SVG text does not wrap by itself. */
function linesOf(text: string, width: number): string[] {
  const most = Math.floor((width - 2 * MARGIN) / CHARACTER_WIDTH)
  return shorten(text, 1000).match(new RegExp(String.raw`\S.{0,${most - 1}}(?=\s|$)|\S{${most}}`, 'gu')) ?? []
}

/** `notes` are paragraphs to go under the legend. */
export function figureSvg(
  figure: Figure,
  plot: Size = { width: 720, height: 380 },
  notes: readonly string[] = [],
): Size & { svg: Markup } {
  const { width } = plot
  let [x, y] = [MARGIN, TITLE_HEIGHT + plot.height + ROW_HEIGHT / 2]
  const legend = legendEntries(figure).map((entry) => {
    if (x > MARGIN && x + entry.width > width) [x, y] = [MARGIN, y + ROW_HEIGHT]
    x += entry.width
    return markup`<g transform="translate(${x - entry.width} ${y})">${entry.content}</g>`
  })
  const lines = notes
    .flatMap((note) => linesOf(note, width))
    .map((line, index) => markup`<text x="${MARGIN}" y="${y + 24 + LINE_HEIGHT * index}">${line}</text>\n`)
  const height = y + ROW_HEIGHT + (lines.length && 6 + LINE_HEIGHT * lines.length)
  const svg = markup`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="${FONT}" font-size="11" fill="${colourOf('text', 'light')}">
<rect width="100%" height="100%" fill="${colourOf('surface', 'light')}"/>
<text x="${MARGIN}" y="21" font-size="13" font-weight="600">${shorten(figure.title, 100)}</text>
<g transform="translate(0 ${TITLE_HEIGHT})">${plotMarkup(figure, plot)}</g>
${legend}
<g fill="${colourOf('muted', 'light')}">${lines}</g>
</svg>`
  return { svg, width, height }
}
