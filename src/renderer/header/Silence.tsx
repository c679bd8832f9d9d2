import { useEffect, useState } from 'react';
import { formatDuration } from '../../shared/format';
import { useEngine } from '../state/engine';
import styles from './VerdictBanner.module.css';

function Age({ since }: { since: number }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    // A hidden window is sent no frames, and has nobody to tell.
    const timer = setInterval(() => document.hidden || setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return formatDuration(Math.max(1, Math.round((now - since) / 1000)) * 1000);
}

/** Says so when the figures on show are no longer current. */
export function Silence() {
  const since = useEngine((engine) => engine.silentSince);
  const restarting = useEngine((engine) => engine.sampler === 'restarting');
  if (since === null) return null;
  return (
    <span className={styles.silence} data-testid="silence">
      {restarting ? 'The sampler is restarting' : 'No new readings'}: figures are{' '}
      <Age since={since} /> old
    </span>
  );
}
