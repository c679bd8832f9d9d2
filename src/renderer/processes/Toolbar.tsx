import { Ban, Crosshair } from 'lucide-react';
import { format } from '../../shared/format';
import type { ProcessesAt, ProcessRow } from '../../shared/processes';
import { Button } from '../controls/Button';
import { FilterField } from '../controls/FilterField';
import { Segmented } from '../controls/Segmented';
import { useScene } from '../state/scene';
import styles from './ProcessesView.module.css';
import { focusTable, makeJob } from './ProcessTable';
import { setFilter, useTable } from './table-state';

export const FILTER_ID = 'process-filter';

const SHAPES = [
  { value: true, label: 'Tree' },
  { value: false, label: 'List' },
];

interface Props {
  processes: ProcessesAt | null;
  selected: ProcessRow | null;
  /** Absent in the past, where nothing can be done to a process. */
  onEnd?(process: ProcessRow): void;
}

export function Toolbar({ processes, selected, onEnd }: Props) {
  const clock = useScene((scene) => scene.clock);
  const filter = useTable((table) => table.filter);
  const nested = useTable((table) => table.nested);
  return (
    <div className={styles.toolbar}>
      <FilterField
        id={FILTER_ID}
        label="Filter processes"
        placeholder="Name, command, user or PID"
        value={filter}
        onChange={setFilter}
        onLeave={focusTable}
      />
      <Segmented
        label="Arrangement"
        kind="radio"
        options={SHAPES}
        value={nested}
        onChange={(chosen) => useTable.setState({ nested: chosen })}
      />
      <p className={styles.count}>
        {processes &&
          (onEnd
            ? `${format(processes.rows.length, 'count')} processes`
            : `As listed at ${clock.moment(processes.time)}. Only the job’s processes are kept.`)}
      </p>
      {onEnd && (
        <>
          {' '}
          <Button disabled={!selected} onClick={() => selected && makeJob(selected)}>
            <Crosshair aria-hidden />
            Make it the job
          </Button>
          <Button disabled={!selected} onClick={() => selected && onEnd(selected)}>
            <Ban aria-hidden />
            End task
          </Button>
        </>
      )}
    </div>
  );
}
