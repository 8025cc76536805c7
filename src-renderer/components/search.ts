import fuzzysort from 'fuzzysort'

/** Fuzzy on titles, best first. After them come the items whose description holds every word. */
export function search<Item extends { title: string }>(
  items: readonly Item[],
  query: string,
  describe: (item: Item) => string = () => '',
): readonly Item[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean)
  if (words.length === 0) return items
  const byTitle = fuzzysort.go(query, items, { key: 'title', threshold: 0.3, limit: items.length })
  const byDescription = items.filter((item) => {
    const text = `${item.title} ${describe(item)}`.toLowerCase()
    return words.every((word) => text.includes(word))
  })
  return [...new Set([...byTitle.map(({ obj }) => obj), ...byDescription])]
}
