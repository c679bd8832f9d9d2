import { ArrowRight, History, TriangleAlert } from 'lucide-react';
import { useState } from 'react';
import { format, formatDuration } from '../../shared/format';
import type { TimeRange } from '../../shared/frame';
import { HISTORY_ID } from '../../shared/library';
import { Button } from '../controls/Button';
import { openSettings, useSettings } from '../settings/settings-state';
import { showHistory } from '../state/source';
import { formatWhen } from './describe';
import styles from './HistoryCard.module.css';
import { useListing } from './listing';
import { SaveDialog } from './SaveDialog';

const OFFERED_MS = 3_600_000;

function Space({ bytes, capBytes }: { bytes: number; capBytes: number }) {
  const words = `${format(bytes, 'bytes')} of ${format(capBytes, 'bytes')}`;
  const percent = Math.min(100, (100 * bytes) / capBytes);
  return (
    <>
      <p>
        <b>{format(bytes, 'bytes')}</b> of {format(capBytes, 'bytes')}
      </p>
      <div
        className={styles.meter}
        role="meter"
        aria-label="Space used by the history"
        aria-valuenow={Math.round(percent)}
        aria-valuetext={words}
      >
        <span style={{ width: `${percent}%` }} />
      </div>
    </>
  );
}

export function HistoryCard() {
  const history = useListing((listing) => listing.history);
  const now = useListing((listing) => listing.time);
  const capBytes = useSettings(({ settings }) => settings.historyBytes);
  const [saving, setSaving] = useState<TimeRange | null>(null);
  const span = history?.span;
  const kept = capBytes > 0 && history?.kept !== false;
  return (
    <section className={styles.card} aria-label="History">
      <div className={styles.icon}>
        <History aria-hidden />
      </div>
      <div className={styles.words}>
        <h2>This machine’s history</h2>
        <p>
          {span ? (
            <>
              <b>{formatDuration(Math.round((span.to - span.from) / 1000) * 1000)}</b>
              from {formatWhen(span.from, now).replace('Today', 'today')} to now
            </>
          ) : (
            <b>{history ? 'Nothing yet' : 'Reading…'}</b>
          )}
        </p>
      </div>
      <div className={styles.space}>
        {kept ? (
          history && <Space bytes={history.bytes} capBytes={capBytes} />
        ) : (
          <p>Not kept on disk</p>
        )}
        <small>
          {kept ? 'Once it is full, the oldest goes.' : 'It is lost when the app quits.'}
        </small>
      </div>
      <div className={styles.actions}>
        <Button look="quiet" onClick={openSettings}>
          Change limit…
        </Button>
        <Button disabled={!span} onClick={() => setSaving(span ?? null)}>
          Save a range…
        </Button>
        <Button disabled={!span} onClick={() => span && showHistory(span)}>
          Open history
          <ArrowRight aria-hidden />
        </Button>
      </div>
      {history?.fault && (
        <p className={styles.fault} role="alert">
          <TriangleAlert aria-hidden />
          <span data-private>{history.fault}</span>
        </p>
      )}
      {saving && (
        <SaveDialog
          id={HISTORY_ID}
          range={{ from: Math.max(saving.from, saving.to - OFFERED_MS), to: saving.to }}
          within={span ?? saving}
          onClose={() => setSaving(null)}
        />
      )}
    </section>
  );
}
