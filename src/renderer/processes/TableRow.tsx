import { ChevronDown, ChevronRight } from 'lucide-react';
import type { CSSProperties } from 'react';
import { format, UNKNOWN_FIGURE } from '../../shared/format';
import { describeMetric } from '../../shared/metrics';
import type { Job, ProcessState } from '../../shared/processes';
import common from '../styles/common.module.css';
import {
  AMOUNT_COLUMNS,
  AMOUNT_IDS,
  amountsFrom,
  type AmountColumn,
  type Amounts,
} from './columns';
import type { GroupId, Line } from './lines';
import styles from './ProcessTable.module.css';
import { select, setExpanded } from './table-state';

const MAX_INDENT = 10;

const STATE_WORDS: Record<ProcessState, string> = {
  running: 'Running',
  sleeping: 'Sleeping',
  blocked: 'Blocked',
  stopped: 'Stopped',
  zombie: 'Zombie',
  unknown: 'Unknown',
};

const GROUP_TITLES: Record<GroupId, string> = {
  job: 'Job',
  unresolved: 'Unresolved GPU use',
  others: 'Other processes',
  all: 'All processes',
};

export function rowId({ key }: Line): string {
  return `process-row-${key}`;
}

function InferredBadge() {
  return (
    <span
      className={common.badge}
      title="The driver reports a PID from outside this container, so the link to it is inferred."
    >
      GPU inferred
    </span>
  );
}

function JobName({ job }: { job: Job | null }) {
  return (
    <>
      <span className={styles.name}>Job: {job?.name}</span>
      {job?.gpuInferred && <InferredBadge />}
    </>
  );
}

function Name({ line, job }: { line: Line; job: Job | null }) {
  if (line.kind === 'unresolved') {
    return (
      <>
        <span className={styles.name}>A process on GPU {line.use.gpu}</span>
        <span className={styles.detail}>not visible from here, as in another container</span>
      </>
    );
  }
  const count = <span className={styles.count}>{format(line.descendants, 'count')}</span>;
  if (line.kind === 'group') {
    return (
      <>
        {line.group === 'job' ? <JobName job={job} /> : GROUP_TITLES[line.group]}
        {count}
      </>
    );
  }
  const { name, command, gpuInferred } = line.process;
  return (
    <>
      <span className={styles.name}>{name}</span>
      {line.expanded === false && count}
      {gpuInferred && <InferredBadge />}
      <span className={styles.command} title={command} data-private>
        {command}
      </span>
    </>
  );
}

/** Absent where a line has no such figure, as against one that is unknown. */
function amountsOf(line: Line, jobTotals: Amounts): Partial<Amounts> {
  if (line.kind === 'process') return amountsFrom(({ field }) => line.process[field]);
  if (line.kind === 'unresolved') return { gpu: line.use.busyPercent, vram: line.use.memoryBytes };
  return line.group === 'job' ? jobTotals : {};
}

interface AmountProps {
  column: AmountColumn;
  value: number | null | undefined;
  full: number | null;
  ofJob: boolean;
}

function Amount({ column, value, full, ofJob }: AmountProps) {
  const { unit, resource, job } = AMOUNT_COLUMNS[column];
  // The square root lets small users show without the large ones all looking alike.
  const heat = value && full ? Math.min(1, Math.sqrt(value / full)) : 0;
  const unknown = 'Not reported, or not readable by this user.';
  return (
    <div
      role="gridcell"
      className={styles.amount}
      data-column={column}
      data-resource={resource}
      data-quiet={!value}
      style={{ '--heat': heat.toFixed(1) } as CSSProperties}
      title={value === null ? unknown : ofJob ? describeMetric(job).help : undefined}
    >
      {value !== undefined && format(value, unit)}
    </div>
  );
}

interface Props {
  line: Line;
  index: number;
  height: number;
  selected: boolean;
  job: Job | null;
  jobTotals: Amounts;
  fullAmounts: Amounts;
}

export function TableRow(props: Props) {
  const { line, index, height, selected, job, jobTotals, fullAmounts } = props;
  const { key, kind, depth, expanded } = line;
  const process = kind === 'process' ? line.process : null;
  const amounts = amountsOf(line, jobTotals);
  const Chevron = expanded ? ChevronDown : ChevronRight;
  const toggle = () => expanded !== undefined && setExpanded(key, !expanded);
  return (
    <div
      id={rowId(line)}
      className={styles.row}
      role="row"
      aria-rowindex={index + 2}
      aria-level={depth + 1}
      aria-expanded={expanded}
      aria-selected={selected}
      data-kind={kind}
      data-pid={process?.pid}
      data-context={kind === 'process' && !line.matches}
      style={{ height, top: index * height }}
      onClick={() => select(key)}
      onDoubleClick={toggle}
    >
      <div
        role="gridcell"
        data-column="name"
        style={{ marginLeft: `${Math.min(depth, MAX_INDENT)}rem` }}
      >
        <span
          className={styles.twisty}
          data-testid="twisty"
          onClick={toggle}
          onDoubleClick={(event) => event.stopPropagation()}
        >
          {expanded !== undefined && <Chevron aria-hidden />}
        </span>
        <Name line={line} job={job} />
      </div>
      <div role="gridcell" data-column="pid">
        {process?.pid}
      </div>
      <div role="gridcell" data-column="user" data-private>
        {process && (process.user ?? UNKNOWN_FIGURE)}
      </div>
      <div role="gridcell" data-column="state" data-state={process?.state}>
        {process && STATE_WORDS[process.state]}
      </div>
      {AMOUNT_IDS.map((column) => (
        <Amount
          key={column}
          column={column}
          value={amounts[column]}
          full={fullAmounts[column]}
          ofJob={kind === 'group'}
        />
      ))}
    </div>
  );
}
