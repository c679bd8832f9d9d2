import { ArrowRight, CircleAlert, Columns3 } from 'lucide-react';
import type { CSSProperties, MouseEvent } from 'react';
import type { Contents } from '../../shared/contents';
import { format, formatDuration, UNKNOWN_FIGURE } from '../../shared/format';
import type { TimeRange } from '../../shared/frame';
import type { Listed } from '../../shared/library';
import { Button } from '../controls/Button';
import { LOOKS } from '../header/verdict-look';
import { useShown } from '../state/source';
import { commandOf, formatWhen, lengthMsOf, nameOf, startOf, statusOf } from './describe';
import { useListing } from './listing';
import { NameField } from './NameField';
import { openOne } from './opening';
import styles from './RecordingTable.module.css';
import { useTable, type Gesture } from './table-state';
import { useVerdict } from './verdicts';

/** The verdict, and the five figures after it. */
const FIGURE_COLUMNS = 6;

export const rowId = (index: number): string => `recording-row-${index}`;

function Verdict({ id, span, growing }: { id: string; span: TimeRange; growing: boolean }) {
  const brief = useVerdict(id, span, growing);
  if (!brief) return <span className={styles.pending} />;
  if (!brief.ok)
    return (
      <span className={styles.second} title={brief.reason} data-private>
        {brief.reason}
      </span>
    );
  const { cause, severity, headline } = brief.value;
  const { label, Icon } = LOOKS[cause];
  return (
    <>
      <span className={styles.verdict} data-severity={severity} data-cause={cause}>
        <Icon aria-hidden />
        {label}
      </span>
      <span className={styles.second} title={headline}>
        {headline}
      </span>
    </>
  );
}

function Figures({ listed, contents }: { listed: Listed; contents: Contents }) {
  const now = useListing((listing) => listing.time);
  const [start, lengthMs, status] = [
    startOf(listed),
    lengthMsOf(contents),
    statusOf(contents, now),
  ];
  return (
    <>
      <div role="gridcell" data-column="verdict">
        {contents.span ? (
          <Verdict id={listed.id} span={contents.span} growing={status?.kind === 'writing'} />
        ) : (
          <span className={styles.second}>No samples</span>
        )}
      </div>
      <div
        role="gridcell"
        data-column="when"
        title={start === null ? 'It does not give the time of day.' : new Date(start).toString()}
      >
        {start === null ? UNKNOWN_FIGURE : formatWhen(start, now)}
      </div>
      <div role="gridcell" data-column="length">
        {lengthMs === null ? UNKNOWN_FIGURE : formatDuration(lengthMs)}
      </div>
      <div role="gridcell" data-column="runs">
        {contents.runs.length || UNKNOWN_FIGURE}
      </div>
      <div role="gridcell" data-column="size">
        {format(listed.bytes, 'bytes')}
      </div>
      <div role="gridcell" data-column="status" data-status={status?.kind} title={status?.help}>
        {status?.label ?? UNKNOWN_FIGURE}
      </div>
    </>
  );
}

function Unreadable({ reason, asks }: { reason: string; asks: boolean }) {
  // The folder would push the cause out of the row.
  const brief = useListing(({ folder }) => (folder ? reason.replace(`${folder}/`, '') : reason));
  return (
    <div role="gridcell" data-column="reason" aria-colspan={FIGURE_COLUMNS}>
      <span className={styles.verdict} data-severity={asks ? 'notice' : 'serious'}>
        {asks ? <Columns3 aria-hidden /> : <CircleAlert aria-hidden />}
        {asks ? 'Open it to name its columns' : 'Cannot be read'}
      </span>
      <span className={styles.second} title={reason} data-private>
        {brief}
      </span>
    </div>
  );
}

function gestureOf({ shiftKey, ctrlKey, metaKey, target }: MouseEvent): Gesture {
  if (shiftKey) return 'extend';
  const onTick = (target as Element).closest('[data-column="tick"]');
  return ctrlKey || metaKey || onTick ? 'toggle' : 'only';
}

interface Props {
  listed: Listed;
  index: number;
  style: CSSProperties;
  onPoint(gesture: Gesture): void;
}

export function RecordingRow({ listed, index, style, onPoint }: Props) {
  const { id, contents, fileName, place, question } = listed;
  const selected = useTable((table) => table.selected.has(id));
  const atCursor = useTable((table) => table.cursor === id);
  const naming = useTable((table) => table.naming === id);
  const shown = useShown() === id;
  const name = nameOf(listed);
  const detail = commandOf(listed) ?? (name === fileName ? null : fileName);
  return (
    <div
      id={rowId(index)}
      className={styles.row}
      style={style}
      role="row"
      aria-rowindex={index + 2}
      aria-selected={selected}
      data-cursor={atCursor}
      data-place={place}
      onClick={(event) => onPoint(gestureOf(event))}
      onDoubleClick={(event) => gestureOf(event) === 'only' && openOne(listed)}
    >
      <div role="gridcell" data-column="tick">
        <input
          type="checkbox"
          aria-label={`Select ${name}`}
          tabIndex={-1}
          checked={selected}
          readOnly
        />
      </div>
      <div role="gridcell" data-column="name">
        {naming ? (
          <NameField listed={listed} />
        ) : (
          <>
            <span className={styles.first}>
              <b title={fileName}>{name}</b>
              {shown && <span className={styles.badge}>On show</span>}
            </span>
            {detail && (
              <code className={styles.second} title={detail} data-private>
                {detail}
              </code>
            )}
          </>
        )}
      </div>
      {contents.ok ? (
        <Figures listed={listed} contents={contents.value} />
      ) : (
        <Unreadable reason={contents.reason} asks={Boolean(question)} />
      )}
      <div role="gridcell" data-column="open">
        <Button
          look="quiet"
          tabIndex={-1}
          aria-label={`Open ${name}`}
          title="Open (Enter)"
          onClick={() => openOne(listed)}
        >
          <ArrowRight aria-hidden />
        </Button>
      </div>
    </div>
  );
}
