import { useVirtualizer } from '@tanstack/react-virtual';
import {
  useCallback,
  useEffect,
  useEffectEvent,
  useMemo,
  useRef,
  type KeyboardEvent,
  type MouseEvent,
} from 'react';
import { format } from '../../shared/format';
import { rowKeys } from '../controls/row-keys';
import { useRem } from '../rem';
import { clamp } from '../state/viewport';
import type { Actions } from './actions';
import { recordingsIn, type Line } from './lines';
import { RecordingRow, rowId } from './RecordingRow';
import styles from './RecordingTable.module.css';
import { focusTable, pointAt, select, TABLE_ID, useTable } from './table-state';

const ROW_REM = 3;
const HEADING_REM = 1.875;
const COLUMNS = {
  tick: 'Selected',
  name: 'Name',
  verdict: 'Verdict',
  when: 'Started',
  length: 'Length',
  runs: 'Runs',
  size: 'Size',
  status: 'Status',
  open: 'Open',
};

/** A click on a row's tick or button leaves the keys with the table. */
function keepFocus(event: MouseEvent): void {
  if (!(event.target as Element).closest('[type="checkbox"], button')) return;
  event.preventDefault();
  focusTable();
}

export function RecordingTable({ lines, actions }: { lines: Line[]; actions: Actions }) {
  const cursor = useTable((table) => table.cursor);
  const naming = useTable((table) => table.naming);
  const scroller = useRef<HTMLDivElement>(null);
  const rem = useRem();
  const [rowHeight, headingHeight] = [Math.round(rem * ROW_REM), Math.round(rem * HEADING_REM)];
  const order = useMemo(() => recordingsIn(lines).map(({ id }) => id), [lines]);
  // eslint-disable-next-line react-hooks/incompatible-library -- the React Compiler is not used
  const virtualizer = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => ('listed' in (lines[index] as Line) ? rowHeight : headingHeight),
    getItemKey: useCallback(
      (index: number) => {
        const line = lines[index] as Line;
        return 'listed' in line ? line.listed.id : line.heading;
      },
      [lines],
    ),
    overscan: 3,
    scrollMargin: headingHeight,
    scrollPaddingStart: 2 * headingHeight,
  });
  useEffect(() => virtualizer.measure(), [virtualizer, rem]);

  const items = virtualizer.getVirtualItems();
  const cursorIndex = lines.findIndex((line) => 'listed' in line && line.listed.id === cursor);
  const scrollToCursor = useEffectEvent(
    () => cursorIndex >= 0 && virtualizer.scrollToIndex(cursorIndex),
  );
  // Not as its index changes: a new recording must not pull the list back to the cursor.
  const cursorListed = cursorIndex >= 0;
  useEffect(() => void scrollToCursor(), [cursor, cursorListed, naming]);
  // A row that was selected from elsewhere takes the keys, unless something else has them.
  useEffect(() => {
    if (cursorListed && document.activeElement === document.body) focusTable();
  }, [cursorListed]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== event.currentTarget) return;
    const modified = event.ctrlKey || event.metaKey;
    const at = order.indexOf(cursor ?? '');
    const page = Math.max(1, Math.floor(event.currentTarget.clientHeight / rowHeight) - 1);
    const moveTo = (index: number) => {
      const id = order[clamp(index, 0, order.length - 1)];
      if (id) pointAt(id, event.shiftKey ? 'extend' : modified ? 'move' : 'only', order);
    };
    const keys: Partial<Record<string, (() => unknown) | null>> = {
      ...rowKeys(at, page, moveTo),
      ' ': () => cursor && at >= 0 && pointAt(cursor, 'toggle', order),
      Escape: () => select([]),
      Enter: actions.open ?? actions.compare,
      F2: actions.name,
      Delete: actions.remove,
      ...(modified
        ? { a: () => select(order), Backspace: actions.remove }
        : { c: actions.compare }),
    };
    const action = keys[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  return (
    <div
      ref={scroller}
      id={TABLE_ID}
      className={styles.table}
      role="grid"
      tabIndex={0}
      aria-label="Recordings"
      aria-multiselectable
      aria-rowcount={lines.length + 1}
      aria-activedescendant={
        items.some(({ index }) => index === cursorIndex) ? rowId(cursorIndex) : undefined
      }
      onKeyDown={onKeyDown}
      onMouseDown={keepFocus}
    >
      <div
        className={styles.headings}
        role="row"
        aria-rowindex={1}
        style={{ height: headingHeight }}
      >
        {Object.entries(COLUMNS).map(([column, label]) => (
          <div key={column} role="columnheader" data-column={column}>
            <span>{label}</span>
          </div>
        ))}
      </div>
      <div className={styles.body} role="rowgroup" style={{ height: virtualizer.getTotalSize() }}>
        {items.map(({ key, index, start, size }) => {
          const line = lines[index] as Line;
          const style = { top: start - headingHeight, height: size };
          return 'listed' in line ? (
            <RecordingRow
              key={key}
              listed={line.listed}
              index={index}
              style={style}
              onPoint={(gesture) => pointAt(line.listed.id, gesture, order)}
            />
          ) : (
            <div
              key={key}
              className={styles.group}
              style={style}
              role="row"
              aria-rowindex={index + 2}
            >
              <div role="rowheader" aria-colspan={Object.keys(COLUMNS).length}>
                {line.heading} <small>{format(line.count, 'count')}</small>
              </div>
            </div>
          );
        })}
      </div>
    </div>
  );
}
