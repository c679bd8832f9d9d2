import { create } from 'zustand';
import type { RecordingId } from '../../shared/library';
import { compareSides } from '../compare/sides';

interface Table {
  filter: string;
  selected: ReadonlySet<RecordingId>;
  /** The row that the keyboard is on. */
  cursor: RecordingId | null;
  /** Where a selection made with Shift begins. */
  anchor: RecordingId | null;
  naming: RecordingId | null;
}

export const useTable = create<Table>(() => ({
  filter: '',
  selected: new Set(),
  cursor: null,
  anchor: null,
  naming: null,
}));

export const TABLE_ID = 'recording-table';

export function focusTable(): void {
  document.getElementById(TABLE_ID)?.focus();
}

export function select(ids: RecordingId[]): void {
  useTable.setState({ selected: new Set(ids) });
}

/** Selects these in the list, whatever filter or comparison hid it. */
export function reveal(ids: RecordingId[]): void {
  compareSides(null);
  const [first = null] = ids;
  useTable.setState({ filter: '', selected: new Set(ids), cursor: first, anchor: first });
}

/** `move` leaves the selection as it is. */
export type Gesture = 'only' | 'toggle' | 'extend' | 'move';

/** Puts the cursor on a row, and selects as file managers do. `order` is that of the rows on show. */
export function pointAt(id: RecordingId, gesture: Gesture, order: RecordingId[]): void {
  const { selected, anchor } = useTable.getState();
  const [from, to] = [order.indexOf(anchor ?? id), order.indexOf(id)];
  if (gesture === 'move') useTable.setState({ cursor: id });
  else if (gesture === 'extend' && from >= 0) {
    const between = order.slice(Math.min(from, to), Math.max(from, to) + 1);
    useTable.setState({ cursor: id, anchor: anchor ?? id, selected: new Set(between) });
  } else {
    const next = new Set(gesture === 'toggle' ? selected : []);
    if (!next.delete(id)) next.add(id);
    useTable.setState({ cursor: id, anchor: id, selected: next });
  }
}
