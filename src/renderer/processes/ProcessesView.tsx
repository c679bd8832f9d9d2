import { useMemo, useState } from 'react';
import type { ProcessRow } from '../../shared/processes';
import { useScene } from '../state/scene';
import { EndTaskDialog } from './EndTaskDialog';
import { linesOf } from './lines';
import styles from './ProcessesView.module.css';
import { ProcessTable } from './ProcessTable';
import { useTable } from './table-state';
import { Toolbar } from './Toolbar';
import { useListing, type Listing } from './use-listing';

function Emptiness({ listing: { processes, present, pending, fault } }: { listing: Listing }) {
  const filter = useTable((table) => table.filter);
  const text = useScene(({ health }) => {
    if (processes && filter) return `No process matches “${filter}”.`;
    if (fault) return fault;
    const none = present
      ? 'No process is visible.'
      : 'No job’s processes were recorded in this time. Other processes are never kept.';
    return health.processes?.reason ?? (pending ? 'Listing processes…' : none);
  });
  return <p className={styles.empty}>{text}</p>;
}

export function ProcessesView() {
  const listing = useListing();
  const { processes, recording, present } = listing;
  const { sort, filter, nested, heldOrder, expansion, selectedKey } = useTable();
  const [ending, setEnding] = useState<ProcessRow | null>(null);
  const onEnd = present ? setEnding : undefined;
  const lines = useMemo(
    () => (processes ? linesOf(processes, { sort, filter, nested, heldOrder, expansion }) : []),
    [processes, sort, filter, nested, heldOrder, expansion],
  );
  const selected = lines.find((line) => line.key === selectedKey);
  return (
    <div className={styles.view}>
      <Toolbar
        processes={processes}
        selected={selected?.kind === 'process' ? selected.process : null}
        onEnd={onEnd}
      />
      {processes && lines.length > 0 ? (
        <ProcessTable lines={lines} recording={recording} time={processes.time} onEnd={onEnd} />
      ) : (
        <Emptiness listing={listing} />
      )}
      {ending && <EndTaskDialog process={ending} onClose={() => setEnding(null)} />}
    </div>
  );
}
