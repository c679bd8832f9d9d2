import { useMemo, useState } from 'react';
import type { Listed } from '../../shared/library';
import { ComparisonView } from '../compare/ComparisonView';
import { useSides } from '../compare/sides';
import { SidesDialog } from '../compare/SidesDialog';
import { actionsOn } from './actions';
import { HistoryCard } from './HistoryCard';
import styles from './Library.module.css';
import { linesOf, recordingsIn } from './lines';
import { useFreshListing, useListing } from './listing';
import { RecordingTable } from './RecordingTable';
import { RemoveDialog } from './RemoveDialog';
import { useTable } from './table-state';
import { Toolbar } from './Toolbar';
import { Welcome } from './Welcome';

function Recordings() {
  const recordings = useListing((listing) => listing.recordings);
  const fault = useListing((listing) => listing.fault);
  const filter = useTable((table) => table.filter);
  const selected = useTable((table) => table.selected);
  const [doomed, setDoomed] = useState<Listed[] | null>(null);
  useFreshListing();

  const lines = useMemo(() => linesOf(recordings ?? [], filter), [recordings, filter]);
  const matching = recordingsIn(lines);
  // What the filter hides is never acted on.
  const selection = matching.filter(({ id }) => selected.has(id));
  const actions = actionsOn(selection, setDoomed);

  function body() {
    if (!recordings) return !fault && <p className={styles.empty}>Reading recordings…</p>;
    if (recordings.every(({ place }) => place === 'sample'))
      return <Welcome sample={recordings[0]} />;
    if (lines.length === 0) return <p className={styles.empty}>No recording matches the filter.</p>;
    return <RecordingTable lines={lines} actions={actions} />;
  }

  return (
    <div className={styles.view}>
      <HistoryCard />
      <section className={styles.list} aria-label="Saved and opened recordings">
        <div>
          <Toolbar count={matching.length} selection={selection} actions={actions} />
          {fault && (
            <p className={styles.fault} role="alert" data-private>
              {fault}
            </p>
          )}
        </div>
        {body()}
      </section>
      {doomed && <RemoveDialog doomed={doomed} onClose={() => setDoomed(null)} />}
    </div>
  );
}

export function Library() {
  const { sides, draft } = useSides();
  return (
    <>
      {sides ? <ComparisonView sides={sides} /> : <Recordings />}
      {draft && <SidesDialog draft={draft} />}
    </>
  );
}
