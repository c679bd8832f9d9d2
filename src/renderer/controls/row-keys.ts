/** The keys that move through a table from row `at`. `moveTo` keeps the index within the table. */
export function rowKeys(at: number, pageRows: number, moveTo: (index: number) => void) {
  return {
    ArrowDown: () => moveTo(at + 1),
    ArrowUp: () => moveTo(at - 1),
    PageDown: () => moveTo(at + pageRows),
    PageUp: () => moveTo(at - pageRows),
    Home: () => moveTo(0),
    End: () => moveTo(Infinity),
  };
}
