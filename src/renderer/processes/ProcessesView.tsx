import { useEffect, useMemo, useState } from 'react';
import type { ProcessRow } from '../../shared/processes';
import { useEngine } from '../state/engine';
import { useScene } from '../state/scene';
import { EndTaskDialog } from './EndTaskDialog';
import { linesOf } from './lines';
import styles from './ProcessesView.module.css';
import { ProcessTable } from './ProcessTable';
import { holdOrder, useTable } from './table-state';
import { Toolbar } from './Toolbar';

/** Listing every process is the sampler's dearest work, so it is done only while looked at. */
function useWatchedProcesses() {
  const live = useScene((scene) => scene.live);
  useEffect(() => {
    if (!live) return;
    void window.stallwatch.watchProcesses(true);
    return () => void window.stallwatch.watchProcesses(false);
  }, [live]);
  useEffect(
    () => () => {
      useEngine.setState({ processes: null });
      holdOrder(null);
    },
    [],
  );
  return useEngine((engine) => engine.processes);
}

function Emptiness({ listed }: { listed: boolean }) {
  const filter = useTable((table) => table.filter);
  const text = useScene(({ live, health }) => {
    if (listed && filter) return `No process matches “${filter}”.`;
    if (!live) return 'The view is paused. Press Space to list processes.';
    return health.processes?.reason ?? (listed ? 'No process is visible.' : 'Listing processes…');
  });
  return <p className={styles.empty}>{text}</p>;
}

export function ProcessesView() {
  const processes = useWatchedProcesses();
  const { sort, filter, nested, heldOrder, expansion, selectedKey } = useTable();
  const [ending, setEnding] = useState<ProcessRow | null>(null);
  const lines = useMemo(
    () => (processes ? linesOf(processes, { sort, filter, nested, heldOrder, expansion }) : []),
    [processes, sort, filter, nested, heldOrder, expansion],
  );
  const selected = lines.find((line) => line.key === selectedKey);
  return (
    <div className={styles.view}>
      <Toolbar
        count={processes?.rows.length ?? null}
        selected={selected?.kind === 'process' ? selected.process : null}
        onEnd={setEnding}
      />
      {processes && lines.length > 0 ? (
        <ProcessTable lines={lines} time={processes.time} onEnd={setEnding} />
      ) : (
        <Emptiness listed={processes !== null} />
      )}
      {ending && <EndTaskDialog process={ending} onClose={() => setEnding(null)} />}
    </div>
  );
}
