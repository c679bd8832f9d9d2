import { create } from 'zustand';
import { isAmount, type Column } from './columns';
import type { Layout, Line } from './lines';

interface TableState extends Layout {
  selectedKey: string | null;
}

/** How the user has arranged the table. It outlasts a visit to another view. */
export const useTable = create<TableState>(() => ({
  sort: { column: 'cpu', descending: true },
  filter: '',
  nested: true,
  heldOrder: null,
  expansion: new Map(),
  selectedKey: null,
}));

export function sortBy(column: Column): void {
  useTable.setState(({ sort }) => ({
    sort: { column, descending: sort.column === column ? !sort.descending : isAmount(column) },
    heldOrder: null,
  }));
}

/** Opens every branch again, so that no match is hidden. */
export function setFilter(filter: string): void {
  useTable.setState({ filter, expansion: new Map() });
}

export function setExpanded(key: string, expanded: boolean): void {
  useTable.setState(({ expansion }) => ({ expansion: new Map(expansion).set(key, expanded) }));
}

export function select(selectedKey: string): void {
  useTable.setState({ selectedKey });
}

export function holdOrder(lines: Line[] | null): void {
  useTable.setState({ heldOrder: lines && new Map(lines.map(({ key }, index) => [key, index])) });
}
